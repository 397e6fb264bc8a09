// The theme, the findings and the first selection.

{
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.addEventListener("change", timeline.recolour);
  byId("theme").addEventListener("click", () => {
    const { dataset } = document.documentElement;
    const isDark = dataset.theme ? dataset.theme === "dark" : prefersDark.matches;
    dataset.theme = isDark ? "light" : "dark";
    timeline.recolour();
  });

  const findings = [...document.querySelectorAll("#findings button")].map((card) => {
    const row = rows[Number(card.getAttribute("data-row"))];
    card.addEventListener("click", () => select(row));
    return row;
  });
  select(findings[0] ?? rows[0]);
  timeline.recolour();
}
