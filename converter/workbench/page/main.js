import { byId, draw, h } from "./dom.js";
import { tell } from "./notices.js";
import { acceptDrops, showShelf } from "./shelf.js";

acceptDrops();
const asked = new URLSearchParams(location.search);
if (asked.has("scene")) {
  draw(byId("shelf"), h("p", { class: "waiting" }, "Opening the map…"));
  byId("shelf").hidden = false;
  import("./bench.js")
    .then((bench) => bench.open())
    .catch((error) => showShelf(false, error.message))
    .catch(tell);
} else {
  showShelf(!asked.has("list")).catch(tell);
}
