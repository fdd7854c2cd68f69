import type { Table } from "../python/calls";
import { Choices, type Choose } from "./Notice";
import { Scroller } from "./Scroller";

export function DataTable({ table, choose }: { table: Table; choose?: Choose }) {
  return (
    <div class="data-table">
      <h3>{table.title}</h3>
      {table.remarks.map((remark) => (
        <p key={remark} class="muted">
          {remark}
        </p>
      ))}
      <Scroller label={table.title}>
        <table>
          <thead>
            <tr>
              {table.headers.map((header, at) => (
                <th key={at} scope="col">
                  {header}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {table.rows.map((row, number) => (
              <tr key={number}>
                {row.map((cell, at) => (
                  <td key={at}>
                    {typeof cell === "string"
                      ? cell
                      : choose && <Choices message={cell} choose={choose} />}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </div>
  );
}
