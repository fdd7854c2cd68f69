"""The functions behind the commands. Each joins the layers below into one job."""
