// Fills in the Library's cards as they come into sight, with one request for all the cards of a file.

const shelf = document.querySelector("[data-thumbnails]");
const cards = [...document.querySelectorAll("[data-design]")];
const isImporting = (card) => Boolean(card.querySelector("[data-poll]")?.dataset.poll);

async function fill(group) {
  const query = new URLSearchParams(group.map((card) => ["design", card.dataset.design]));
  const reply = await fetch(`${shelf.dataset.thumbnails}?${query}`).catch(() => null);
  if (!reply?.ok || reply.redirected) return;
  for (const part of [...new DOMParser().parseFromString(await reply.text(), "text/html").body.children]) {
    document.getElementById(part.id)?.replaceChildren(...part.childNodes);
  }
}

const waiting = new Set(cards.filter((card) => !isImporting(card)));
const sight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting || !waiting.has(target)) continue;
    const group = [...waiting].filter((card) => card.dataset.source === target.dataset.source);
    group.forEach((card) => waiting.delete(card));
    fill(group);
  }
});
waiting.forEach((card) => sight.observe(card));

for (const card of cards.filter(isImporting)) {
  const progress = new MutationObserver(() => {
    if (isImporting(card)) return;
    progress.disconnect();
    fill([card]);
  });
  progress.observe(card.querySelector("[data-poll]"), { attributeFilter: ["data-poll"] });
}
