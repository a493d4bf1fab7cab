// Drawing the marks that Python has placed, with BokehJS.

// For each kind of mark: Bokeh's glyph, and the column that each of its properties reads.
const GLYPHS = {
  areas: ["patches", {xs: "x", ys: "y", fill_color: "colour", fill_alpha: "alpha"}, {line_color: null}],
  circles: ["circle", {x: "x", y: "y", radius: "radius", color: "colour", fill_alpha: "alpha"}, {radius_dimension: "min"}],
  lines: ["multi_line", {xs: "x", ys: "y", line_color: "colour", line_width: "width", line_dash: "dash"}],
  curve: ["line", {x: "x", y: "y"}, {line_color: settings.ink, line_width: 3}],
  dots: ["scatter", {x: "x", y: "y", marker: "marker", line_color: "colour", fill_color: "fill"}, {size: 7}],
  labels: ["text", {x: "x", y: "y", text: "text", anchor: "anchor", x_offset: "dx", y_offset: "dy"}],
}

// Few enough that their labels stay apart on a phone.
const TICKS = {
  percent: {desired_num_ticks: 3, mantissas: [1, 5]},
  whole: {desired_num_ticks: 5, min_interval: 1},
  any: {desired_num_ticks: 5},
}

const withGaps = cell => Array.isArray(cell) ? Float64Array.from(cell, x => x ?? NaN) : cell

// The columns of one kind of mark. The curve comes as columns, and the others as rows.
function columns(chart, kind) {
  const column = name => kind === "curve"
    ? withGaps(chart.marks.curve[name])
    : chart.marks[kind].map(row => withGaps(row[name]))
  return Object.fromEntries(Object.values(GLYPHS[kind][1]).map(name => [name, column(name)]))
}

function makePlot(chart, options, textSize = "0.95rem") {
  const range = ({span: [start, end]}) => new Bokeh.Range1d({start, end})
  const plot = Bokeh.Plotting.figure({
    x_range: range(chart.x), y_range: range(chart.y), tools: "", toolbar_location: null,
    outline_line_color: null, min_border_right: 24, min_border_top: 12, ...options,
  })
  for (const [axis, {label, ticks}] of [[plot.below[0], chart.x], [plot.left[0], chart.y]]) {
    axis.setv({
      axis_label: label, axis_label_text_font_style: "normal", axis_label_text_font_size: textSize,
      major_label_text_font_size: textSize, axis_line_color: settings.muted,
      major_tick_line_color: settings.muted, major_tick_in: 0, minor_tick_line_color: null,
    })
    axis.ticker.setv(TICKS[ticks])
    if (ticks === "percent") axis.formatter = new Bokeh.NumeralTickFormatter({format: "0%"})
  }
  plot.grid.grid_line_color = settings.grid
  for (const kind of Object.keys(chart.marks)) {
    const [glyph, fields, fixed] = GLYPHS[kind]
    const source = new Bokeh.ColumnDataSource({data: columns(chart, kind)})
    const read = Object.entries(fields).map(([property, field]) => [property, {field}])
    const sized = glyph === "text" ? {text_font_size: textSize} : {}
    plot[glyph]({...Object.fromEntries(read), ...fixed, ...sized, source}).name = kind
  }
  const renderers = plot.renderers.filter(({name}) => name === "curve")
  const tooltips = [["p", "@x{0.0%}"], [chart.y.label, "@y{0.0000}"]]
  if (renderers.length) plot.add_tools(new Bokeh.HoverTool({renderers, tooltips, mode: "vline"}))
  return plot
}

// Resolves when the chart is painted.
async function drawChart(name, chart) {
  const figure = document.getElementById(name), [caption, frame] = figure.children
  const drawn = JSON.stringify(chart)
  if (figure.drawn === drawn) return
  figure.drawn = drawn
  caption.textContent = chart.title
  frame.style.visibility = chart.marks.curve?.x.length === 0 ? "hidden" : ""
  if (!figure.plot) {
    figure.plot = makePlot(chart, {name, sizing_mode: "stretch_both"})
    figure.view = await Bokeh.Plotting.show(figure.plot, frame)
    return figure.view.ready
  }
  for (const axis of ["x", "y"]) {
    const [start, end] = chart[axis].span
    figure.plot[`${axis}_range`].setv({start, end})
  }
  for (const {name: kind, data_source: source} of figure.plot.renderers) {
    const data = columns(chart, kind)
    if (data.x.length || source.data.x.length) source.data = data
  }
  return figure.view.ready
}
