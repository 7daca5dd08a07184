// Counts the tokens of the whole text with each tokenizer, and shows those around the cursor.

// Laying out every token of a long text would take seconds.
const MAX_SHOWN_TOKENS = 40;

function createElement(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

// Returns the index of the first token to show. A normalizer makes the cursor's token approximate.
function findWindowStart(tokenizer, ids, input) {
  const { nameLengths } = tokenizer;
  let totalLength = 0;
  for (let index = 0; index < ids.length; index++) totalLength += nameLengths[ids[index]];
  let remainingLength = totalLength * (tokenizer.unit === "byte" ? input.byteFraction : input.characterFraction);
  let cursorIndex = 0;
  while (remainingLength > 0) remainingLength -= nameLengths[ids[cursorIndex++]];
  const start = cursorIndex - MAX_SHOWN_TOKENS / 2;
  return Math.max(0, Math.min(start, ids.length - MAX_SHOWN_TOKENS));
}

function describeTokens(byteCount, tokenCount, start) {
  const total = `${formatNumber(tokenCount)} token${tokenCount === 1 ? "" : "s"}`;
  if (!tokenCount) return total;
  const cost = `${total}, ${(byteCount / tokenCount).toFixed(2)} bytes each`;
  if (tokenCount <= MAX_SHOWN_TOKENS) return cost;
  return `${cost}; showing ${formatNumber(start + 1)} to ${formatNumber(start + MAX_SHOWN_TOKENS)}, at the cursor`;
}

const textInput = document.querySelector("#playground textarea");
let lastInput;

// Returns the same object, for all tokenizers, until the text or the cursor changes.
function readInput() {
  const { value, selectionEnd: cursor } = textInput;
  if (value === lastInput?.value && cursor === lastInput.cursor) return lastInput;
  const text = value.replace(/\p{Surrogate}/gu, "\ufffd");
  const byteCount = utf8Encoder.encode(text).length;
  const byteFraction = utf8Encoder.encode(text.slice(0, cursor)).length / byteCount;
  return (lastInput = { value, cursor, text, byteCount, byteFraction, characterFraction: cursor / text.length });
}

document.querySelectorAll("#playground [data-tokenizer]").forEach(async (row) => {
  const output = row.querySelector("output");
  let tokenizer;
  try {
    tokenizer = new Tokenizer(await unpackTokenizer(row.dataset.tokenizer));
  } catch (error) {
    // The pattern of a pretrained tokenizer may have syntax that JavaScript lacks.
    output.value = `cannot run in this browser (${error.name})`;
    return;
  }
  let shownInput, ids;
  const updateTokens = () => {
    const input = readInput();
    if (input === shownInput) return;
    if (input.text !== shownInput?.text) ids = tokenizer.encode(input.text);
    shownInput = input;
    const start = ids.length > MAX_SHOWN_TOKENS ? findWindowStart(tokenizer, ids, input) : 0;
    const tokens = Array.from(ids.subarray(start, start + MAX_SHOWN_TOKENS), (id) =>
      createElement("span", tokenizer.formatToken(id), createElement("small", id)),
    );
    output.value = describeTokens(input.byteCount, ids.length, start);
    row.querySelector(".tokens").replaceChildren(...tokens);
  };
  for (const type of ["input", "keyup", "click"]) textInput.addEventListener(type, updateTokens);
  updateTokens();
});
