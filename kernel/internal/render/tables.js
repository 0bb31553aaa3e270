// Makes the tables of a page sortable and searchable: those that it has, and those that it gets later.
// Cells are only read and moved, never parsed as HTML. Only the first copy of this script does anything.
window.prefbookTables ??= (() => {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const alphabetical = new Intl.Collator("en", { numeric: true }).compare;
  const missing = (text) => text === "" || text === "–";
  // A cell counts as the number that it starts with, as "0.81 ± 0.02" and "1,204" do.
  const number = (text) => parseFloat(text.replace(/^[<[]\s*|,(?=\d{3})/g, "").replace("−", "-").replace("Inf", "Infinity"));

  function sorted(rows, column, sign) {
    const text = (row) => row.cells[column].textContent.trim();
    const known = rows.filter((row) => !missing(text(row)));
    const numeric = known.every((row) => !isNaN(number(text(row))));
    const compare = (a, b) => (numeric && number(a) - number(b)) || alphabetical(a, b);
    known.sort((a, b) => sign * compare(text(a), text(b)));
    return known.concat(rows.filter((row) => missing(text(row))));
  }

  function equip(table) {
    table.classList.replace("prefbook-table", "prefbook-sortable");
    const body = table.tBodies[0];
    const heads = [...table.tHead.rows[0].cells];
    const original = [...body.rows];
    const rows = original.filter((row) => row.className !== "prefbook-gap");
    const search = make("input", { type: "search", placeholder: `Search these ${rows.length} rows`, ariaLabel: "Search the table" });
    const status = make("span", { role: "status" });
    const bar = make("div", { className: "prefbook-search" });
    bar.append(rows.length > 7 ? search : "", status);
    table.before(bar);

    let column = -1, sign = 0;
    function update() {
      const words = search.value.toLowerCase().match(/\S+/g) ?? [];
      const has = (row, word) => [...row.cells].some((cell) => cell.textContent.toLowerCase().includes(word));
      const found = rows.filter((row) => words.every((word) => has(row, word)));
      const changed = sign || words.length;
      body.replaceChildren(...(sign ? sorted(found, column, sign) : changed ? found : original));
      heads.forEach((head, k) => (head.ariaSort = k === column && sign ? (sign > 0 ? "ascending" : "descending") : null));
      status.textContent = words.length ? `${found.length} of ${rows.length} rows. ` : "";
      if (changed && rows.length < original.length) status.append(`Only the ${rows.length} rows shown are sorted and searched, not the whole frame.`);
    }
    search.oninput = update;
    heads.forEach((head, k) => {
      head.tabIndex = 0;
      head.onkeydown = (event) => event.key === "Enter" && head.click();
      // Up, then down, then as it was.
      head.onclick = () => {
        sign = k !== column || sign === 0 ? 1 : sign > 0 ? -1 : 0;
        column = k;
        update();
      };
    });
    // JupyterLab would take the keys for its own commands.
    bar.dataset.lmSuppressShortcuts = table.tHead.dataset.lmSuppressShortcuts = true;
  }

  document.head.append(make("style", { textContent: `
    .prefbook-sortable th { cursor: pointer; }
    .prefbook-sortable th[aria-sort=ascending]::after { content: " ▲"; }
    .prefbook-sortable th[aria-sort=descending]::after { content: " ▼"; }
    .prefbook-search input { font: inherit; color: inherit; background: none; border: 1px solid #8886; margin: 2px 8px 0 0; }
    @media print { .prefbook-search input:placeholder-shown { display: none; } }` }));
  const waiting = document.getElementsByClassName("prefbook-table");
  const equipAll = () => [...waiting].forEach(equip);
  // A page that is still loading may have only a part of a table.
  const start = () => {
    new MutationObserver(equipAll).observe(document.body, { childList: true, subtree: true });
    equipAll();
  };
  document.readyState === "loading" ? addEventListener("DOMContentLoaded", start) : start();
  return true;
})();
