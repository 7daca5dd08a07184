// Filters the samples by source, reason and text, and shows a few at a time.

const INITIAL_SAMPLE_COUNT = 3;
const ADDED_SAMPLE_COUNT = 10;

const [sourceSelect, reasonSelect, searchInput] = ["source", "reason", "search"].map((name) =>
  document.getElementById(`sample-${name}`),
);
const foldText = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replace(/\s+/g, " ").toLowerCase();

// Returns a function that applies the filters to `list` and collapses it.
function createListUpdater(list) {
  const samples = [...list.querySelectorAll("article")];
  const texts = new Map(samples.map((sample) => [sample, foldText(sample.textContent)]));
  const button = list.querySelector("button");
  const showSamples = (limit) => {
    const query = foldText(searchInput.value.trim());
    const matches = samples.filter(
      (sample) =>
        ["", sample.dataset.source].includes(sourceSelect.value) &&
        (!sample.dataset.reason || ["", sample.dataset.reason].includes(reasonSelect.value)) &&
        texts.get(sample).includes(query),
    );
    const shownSamples = new Set(matches.slice(0, limit));
    samples.forEach((sample) => (sample.hidden = !shownSamples.has(sample)));
    list.querySelector("output").value = `${matches.length} of ${samples.length} samples match`;
    button.hidden = matches.length <= limit;
    button.onclick = () => showSamples(limit + ADDED_SAMPLE_COUNT);
  };
  return () => showSamples(INITIAL_SAMPLE_COUNT);
}

const listUpdaters = [...document.querySelectorAll(".sample-list")].map(createListUpdater);
const updateLists = () => listUpdaters.forEach((updateList) => updateList());
document.getElementById("sample-filters").addEventListener("input", updateLists);
document.querySelectorAll("a[data-reason]").forEach((link) =>
  link.addEventListener("click", () => {
    sourceSelect.value = link.dataset.source;
    reasonSelect.value = link.dataset.reason;
    searchInput.value = "";
    updateLists();
  }),
);
updateLists();
