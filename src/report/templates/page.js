// The theme, the findings and the first selection.

{
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  function applyTheme() {
    document.documentElement.dataset.theme = choices.theme;
    timeline.recolour();
  }
  prefersDark.addEventListener("change", timeline.recolour);
  byId("theme").addEventListener("click", () => {
    const isDark = choices.theme ? choices.theme === "dark" : prefersDark.matches;
    choose({ theme: isDark ? "light" : "dark" });
    applyTheme();
  });

  const findings = [...document.querySelectorAll("#findings button")].map((card) => {
    const group = groups[Number(card.getAttribute("data-group"))];
    const row = group.members?.length === 1 ? rangesOf(group)[0] : group;
    card.addEventListener("click", () => select(row, "page"));
    return row;
  });
  const first = findings[0] ?? (choices.view === "by-name" && rows.length ? groups[0] : rows[0]);
  select(first, "nothing");
  applyTheme();
}
