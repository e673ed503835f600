// Narrows the roster to the names and recipes that hold what is typed.

const rows = [...document.querySelectorAll(".roster tbody tr")];

document.getElementById("find").addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  for (const row of rows) row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
  const found = rows.filter((row) => !row.hidden).length;
  document.getElementById("found").textContent = wanted && `${found} of ${rows.length} found`;
});
