// Drills and pivots a cube. Nothing is added up here: each cell and each total is looked up.
// A place is a list with a member's number for each level, or "" where the level is totalled.

function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function formatOf(cube, measure) {
  const values = Object.values(cube.cells).map((cell) => cell[measure]).filter((value) => value !== null);
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const isShare = /( |^)(rate|share)$/i.test(cube.measures[measure].name) && largest <= 1;
  const places = isShare ? 1 : values.every(Number.isInteger) || largest >= 10000 ? 0 : largest > 1 ? 2 : 3;
  const style = isShare ? "percent" : "decimal";
  const format = new Intl.NumberFormat("en", { style, minimumFractionDigits: places, maximumFractionDigits: places });
  return (value) => (value == null ? "–" : format.format(value).replace("-", "−"));
}

class Explorer {
  constructor(root) {
    this.root = root;
    this.cube = readJson(root.querySelector("script"));
    this.trail = [];
    this.measure = 0;
    this.rows = 0;
    this.columns = -1;
    if (this.cube.dimensions.length > 1) {
      if (this.isNarrow(1)) this.columns = 1;
      else if (this.isNarrow(0)) [this.rows, this.columns] = [1, 0];
    }
    this.control("measure").append(...this.cube.measures.map(({ name }, value) => element("option", name, { value })));
    this.on("measure", "change", (value) => (this.measure = value));
    this.on("rows", "change", (value) => (value === this.columns ? this.swap() : (this.rows = value)));
    this.on("columns", "change", (value) => (this.columns = value));
    this.on("swap", "click", () => this.swap());
    this.show();
  }

  control(name) {
    return this.root.querySelector(`[name=${name}]`);
  }

  on(name, event, change) {
    this.control(name).addEventListener(event, ({ target }) => {
      change(Number(target.value));
      this.show();
    });
  }

  isNarrow(dimension) {
    return this.cube.levels[this.cube.dimensions[dimension][0]].members.length <= 10;
  }

  swap() {
    [this.rows, this.columns] = [this.columns, this.rows];
  }

  /** A dimension's first level that the trail has not fixed. */
  levelOf(dimension) {
    return this.cube.dimensions[dimension]?.find((level) => !this.trail.some((step) => step.level === level));
  }

  cell(...steps) {
    const place = this.cube.levels.map(() => "");
    for (const { level, member } of [...this.trail, ...steps]) place[level] = member;
    return this.cube.cells[place.join()];
  }

  /** The members of a level that have rows within the trail. */
  steps(level) {
    const members = level === undefined ? [] : this.cube.levels[level].members;
    return members.map((name, member) => ({ level, member, name })).filter((step) => this.cell(step));
  }

  drill(step) {
    this.trail.push({ ...step, rows: this.rows, columns: this.columns });
    if (this.levelOf(this.columns) === undefined) this.columns = -1;
    if (this.levelOf(this.rows) === undefined) {
      const open = this.openDimensions();
      this.rows = open.find((dimension) => dimension !== this.columns) ?? open[0];
      if (this.rows === this.columns) this.columns = -1;
    }
    this.show();
    this.root.querySelector(".scroll").focus({ preventScroll: true });
  }

  rollUp(depth) {
    ({ rows: this.rows, columns: this.columns } = this.trail[depth]);
    this.trail.length = depth;
    this.show();
  }

  openDimensions() {
    return [...this.cube.dimensions.keys()].filter((dimension) => this.levelOf(dimension) !== undefined);
  }

  show() {
    const open = this.openDimensions();
    const option = (value) => element("option", this.cube.levels[this.levelOf(value)]?.name ?? "None", { value });
    this.control("rows").replaceChildren(...open.map(option));
    this.control("columns").replaceChildren(...[-1, ...open.filter((d) => d !== this.rows)].map(option));
    this.control("rows").value = this.rows;
    this.control("columns").value = this.columns;
    this.control("swap").disabled = this.columns < 0;
    const { name, description } = this.cube.measures[this.measure];
    const levels = [this.rows, this.columns].flatMap((dimension) => this.cube.levels[this.levelOf(dimension)] ?? []);
    this.root.querySelector("h4").textContent = `${name} by ${levels.map((l) => l.name.toLowerCase()).join(" and ")}`;
    this.root.querySelector(".meaning").textContent = description;
    this.showTrail();
    this.showTable();
  }

  showTrail() {
    const names = ["All", ...this.trail.map((step) => `${this.cube.levels[step.level].name}: ${step.name}`)];
    const crumb = (name, depth) =>
      depth < this.trail.length ? element("button", name, { onclick: () => this.rollUp(depth) }) : element("b", name);
    this.root.querySelector(".trail").replaceChildren(...names.map(crumb));
  }

  /** It drills for as long as another level is left to show. */
  heading(step, scope) {
    const heading = element("th", step.name, { scope });
    if (this.trail.length + 1 < this.cube.levels.length) {
      heading.replaceChildren(element("button", step.name, { onclick: () => this.drill(step) }));
    }
    return heading;
  }

  showTable() {
    const down = this.steps(this.levelOf(this.rows));
    const across = this.steps(this.levelOf(this.columns));
    const format = formatOf(this.cube, this.measure);
    const value = (...steps) => this.cell(...steps)?.[this.measure];
    // A long list of names is easier to read by size. Periods and numbers keep their own order.
    if (down.length > 10 && !this.cube.levels[down[0].level].is_ordered) down.sort((a, b) => value(b) - value(a));
    const inner = down.flatMap((row) => (across.length ? across.map((column) => value(row, column)) : [value(row)]));
    const largest = Math.max(...inner.map((figure) => Math.abs(figure ?? 0))) || 1;

    const table = this.root.querySelector("table");
    table.replaceChildren();
    const last = across.length ? "Total" : this.cube.measures[this.measure].name;
    const corner = element("th", this.cube.levels[this.levelOf(this.rows)].name);
    const headings = across.map((step) => this.heading(step, "col"));
    table.createTHead().insertRow().append(corner, ...headings, element("th", last));
    const body = table.createTBody();
    for (const row of [...down.map((step) => [step]), []]) {
      const [step] = row;
      const heading = step ? this.heading(step, "row") : element("th", "Total", { scope: "row" });
      const cells = [...across.map((column) => [column]), []].map((column) => {
        const figure = value(...row, ...column);
        const cell = element("td", format(figure));
        const isInner = step && column.length === Math.min(across.length, 1);
        if (isInner) cell.style.setProperty("--heat", Math.abs(figure ?? 0) / largest);
        else cell.className = "total";
        return cell;
      });
      (step ? body : table.createTFoot()).insertRow().append(heading, ...cells);
    }
  }
}
