const parsed = new Promise<unknown>((resolve) => {
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", resolve);
  else resolve(null);
});

/** One of the large parts at the end of the page, which the script does not wait for. */
export async function part(name: string): Promise<string> {
  await parsed;
  const text = document.getElementById(name)?.textContent;
  if (!text) throw new Error("this copy of the page is cut short");
  return text;
}
