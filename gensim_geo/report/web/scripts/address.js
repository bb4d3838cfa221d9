// The view, and its place in the address: #list=frequency&region=TX&search=sto&names=hide&sort=-Ratio&word=store

// The list that an address means if it names none: the first with the word, or else the first that is not empty.
function impliedList(entry) {
  return lists.find((list) => list.rows.some((row) => (entry ? row.entry === entry : row.significant))) ?? everyWord;
}

function viewFromAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const open = given.getAll("word").map(entryOf).filter(Boolean);
  const region = sides.indexOf(given.get("region"));
  const view = {
    list: lists.find((list) => list.name === given.get("list")) ?? impliedList(open[0]),
    region: region < 0 ? null : region,
    search: given.get("search") ?? "",
    hideNames: given.get("names") === "hide",
    sort: given.get("sort"), // a column's title, after a minus sign for falling order
    open: new Set(open),
  };
  // A word that the list does not have is searched for, which also says why if it has no row at all.
  const reachable = view.list !== everyWord || given.has("list");
  const inList = reachable && rowsOf(view.list, view).some((row) => row.entry === open[0]);
  if (given.has("word") && !view.search && !inList) {
    Object.assign(view, {
      search: open[0]?.word ?? given.get("word"),
      list: view.list === everyWord ? impliedList() : view.list,
    });
  }
  return view;
}

function addressOf({ list, region, search, hideNames, sort, open }) {
  const given = [
    (list !== impliedList([...open][0]) || (list === everyWord && open.size > 0)) && ["list", list.name],
    region !== null && ["region", sides[region]],
    search && ["search", search],
    hideNames && ["names", "hide"],
    sort && ["sort", sort],
    ...[...open].map((entry) => ["word", entry.word]),
  ];
  return `#${new URLSearchParams(given.filter(Boolean))}`;
}
