// The language switch keeps the section and the query. Twins have the same headings in other words, so it counts them.
addEventListener("DOMContentLoaded", () => {
  const link = document.querySelector(".language-switch");
  const sections = [...document.querySelectorAll("article section")];
  link.addEventListener("click", () => {
    const place = sections.findLastIndex((section) => section.getBoundingClientRect().top < innerHeight / 4);
    link.search = location.search;
    link.hash = place > 0 ? `section:${place}` : "";
  });
  const wanted = sections[location.hash.match(/^#section:(\d+)$/)?.[1]];
  if (wanted) location.replace(`#${wanted.id}`);
});
