// Saving the figure. It is drawn afresh at one size, so that it is the same from any screen.

const WIDTH = 1080, HEIGHT = 800
// The left, top, width and height of each chart.
const PLACES = {
  bias: [10, 100, 1060, 370],
  polynomial: [10, 510, 350, 280],
  profile: [365, 510, 350, 280],
  pair: [720, 510, 350, 280],
}

function download(name, content) {
  const href = URL.createObjectURL(content)
  element("a", {href, download: name}).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

async function figureAsSvg({heading, warning, key, charts}) {
  const escaped = words => element("p", {}, words).innerHTML
  const text = (x, y, size, html) => `<text x="${x}" y="${y}" font-size="${size}">${html}</text>`
  const entries = key.map(([sign, colour, name]) => `<tspan fill="${colour}">${sign}</tspan> ${escaped(name)}`)
  const parts = [
    `<rect width="100%" height="100%" fill="white"/>`,
    text(10, 26, 20, escaped(heading)),
    text(10, 50, 13, entries.join("\u2003")),
    text(10, 70, 13, escaped(warning.split(",")[0])),
  ]
  const stage = document.body.appendChild(element("div", {style: "position: fixed; left: -9999px"}))
  for (const [name, [x, y, width, height]] of Object.entries(PLACES)) {
    const plot = makePlot(charts[name], {width, height, output_backend: "svg"}, "13px")
    const view = await Bokeh.Plotting.show(plot, stage)
    await view.ready
    const svg = view.export("svg").ctx.get_serialized_svg(true)
    parts.push(text(x, y - 6, 14, escaped(charts[name].title)), `<g transform="translate(${x} ${y})">${svg}</g>`)
    view.remove()
  }
  stage.remove()
  const size = `width="${WIDTH}" height="${HEIGHT}" viewBox="0 0 ${WIDTH} ${HEIGHT}"`
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif">${parts.join("")}</svg>`
}

const SAVERS = {
  svg: svg => download("mixbias.svg", new Blob([svg], {type: "image/svg+xml"})),
  async png(svg) {
    const image = element("img", {src: `data:image/svg+xml,${encodeURIComponent(svg)}`})
    const canvas = element("canvas", {width: 2 * WIDTH, height: 2 * HEIGHT})
    await image.decode()
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height)
    canvas.toBlob(png => download("mixbias.png", png))
  },
  pdf(svg) {
    const style = `<style>@page { size: ${WIDTH}px ${HEIGHT}px; margin: 0 } body { margin: 0; display: flex }</style>`
    const frame = element("iframe", {id: "sheet", srcdoc: style + svg, style: "position: fixed; left: -9999px"})
    frame.onload = () => frame.contentWindow.print()
    document.getElementById("sheet")?.remove()
    document.body.append(frame)
  },
}
