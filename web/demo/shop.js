// The demo shop's behaviour. The badge, the large pictures and the Apply button have none, so they earn dead and
// rage clicks, and the gift wrap button earns error clicks.

const PLANTS = new Map([
  ["monstera", "Monstera"],
  ["snake", "Snake plant"],
  ["fern", "Boston fern"],
  ["pilea", "Pilea"],
  ["cactus", "Column cactus"],
  ["fig", "Fiddle-leaf fig"],
]);
const query = new URLSearchParams(location.search);

function onClick(selector, action) {
  for (const element of document.querySelectorAll(selector)) element.addEventListener("click", () => action(element));
}

function addTo(counter, amount) {
  counter.textContent = Math.max(1, Number(counter.textContent) + amount);
}

const start = document.querySelector("#start");
if (start) {
  // The dashboard names its frame after the variant that it wants to show.
  const variant = query.get("variant") === "B" || window.name === "heatlog:variant=B" ? "B" : "A";
  window.heatlogQueue ??= [];
  window.heatlogQueue.push(["variant", variant]);
  if (variant === "B") {
    start.classList.remove("quiet");
    start.textContent = "Find my plant";
  }
}

const portrait = document.querySelector("#portrait");
const plant = query.get("id");
if (portrait && PLANTS.has(plant)) {
  portrait.className = `picture ${plant}`;
  portrait.querySelector("img").src = `pictures/${plant}.svg`;
  document.querySelector("h1").textContent = PLANTS.get(plant);
}

onClick("[data-add]", () => addTo(document.querySelector("#count"), 1));
onClick("[data-step]", (button) => addTo(document.querySelector("output"), Number(button.dataset.step)));
onClick("[data-says]", (button) => {
  button.textContent = button.dataset.says;
});
onClick("#wrap", () => {
  throw new Error("The demo shop's gift wrap is broken on purpose");
});
