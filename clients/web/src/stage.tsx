// The live page: the director's desk, or with `?view=clean` the actors alone.
import { render } from "preact";
import { CleanView } from "./desk/clean";
import { Desk } from "./desk/desk";
import { listenForShortcuts } from "./desk/shortcuts";
import { pageQuery } from "./net/server";
import { acceptDroppedFiles } from "./state/dropping";
import { keepHistory } from "./state/history";
import { connection } from "./state/stage";

if (pageQuery.get("view") === "clean") {
  document.documentElement.classList.add("clean");
  render(<CleanView />, document.body);
} else {
  render(<Desk />, document.body);
  listenForShortcuts();
  acceptDroppedFiles();
  keepHistory();
}
connection.open();
