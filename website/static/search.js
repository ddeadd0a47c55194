// Finds the sections that hold every term of the query, anywhere in their text. searching.py writes SECTIONS.
{
  const MOST_SHOWN = 60;
  const query = new URLSearchParams(location.search).get("q") ?? "";
  const plain = (text) => text.normalize("NFKC").toLowerCase();
  const count = (text, term) => text.split(term).length - 1;
  const texts = SECTIONS.map(({ page, heading, text }) => [page, heading, text].map(plain));

  const find = (terms) =>
    SECTIONS.map((section, place) => {
      const [page, heading, text] = texts[place];
      const scores = terms.map((term) => 3 * page.includes(term) + 4 * heading.includes(term) + Math.log2(1 + count(text, term)));
      const isHere = terms.some((term) => heading.includes(term) || text.includes(term));
      const phrase = 3 * `${heading} ${text}`.includes(terms.join(" "));
      return { section, score: isHere && scores.every(Boolean) ? scores.reduce((a, b) => a + b, phrase) : 0 };
    })
      .filter((hit) => hit.score)
      .sort((a, b) => b.score - a.score);

  let terms = plain(query).split(/\s+/).filter(Boolean);
  let hits = find(terms);
  if (!hits.length) {
    // A Chinese query has no spaces, and the text may have its words apart or in another order.
    const words = new Intl.Segmenter("zh", { granularity: "word" }).segment(plain(query));
    terms = [...words].filter((word) => word.isWordLike).map((word) => word.segment);
    hits = find(terms);
  }

  const longestFirst = [...terms].sort((a, b) => b.length - a.length);
  const anyTerm = new RegExp(`(${longestFirst.map((term) => term.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("|")})`, "i");
  const marked = (tag, text) => {
    const element = document.createElement(tag);
    const mark = (part) => Object.assign(document.createElement("mark"), { textContent: part });
    element.append(...text.split(anyTerm).map((part, place) => (place % 2 ? mark(part) : part)));
    return element;
  };

  for (const { section } of hits.slice(0, MOST_SHOWN)) {
    const { address, page, heading, text } = section;
    const start = Math.max(0, text.search(anyTerm) - 50);
    const link = Object.assign(marked("a", page == heading ? page : `${page} › ${heading}`), { href: address });
    const excerpt = marked("p", `${start ? "…" : ""}${text.slice(start, start + 180)}${start + 180 < text.length ? "…" : ""}`);
    document.querySelector("#search-hits").appendChild(document.createElement("li")).append(link, excerpt);
  }
  const status = document.querySelector("#search-count");
  const found = status.dataset.found + (hits.length > MOST_SHOWN ? `${MOST_SHOWN}+` : hits.length);
  if (query.trim()) status.textContent = hits.length ? found : status.dataset.nothing;
  for (const input of document.querySelectorAll("input[name=q]")) input.value = query;
}
