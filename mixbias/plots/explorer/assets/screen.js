// Runs once in the browser. See screen.py for the other half.
export default ({outbox, painted, charts}) => {
  function paint() {
    const {number, models, html, download} = JSON.parse(outbox.tags[0])
    for (const [id, values] of Object.entries(models)) outbox.document.get_model_by_id(id).setv(values)
    for (const [id, text] of Object.entries(html)) document.getElementById(id).innerHTML = text
    if (download) Object.assign(document.createElement("a"), download).click()
    requestAnimationFrame(() => painted.tags = [number])
  }

  // Text on a canvas is sized in pixels, so it has to be told the page's size of type.
  function fit() {
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize)
    for (const chart of charts) {
      chart.setv({min_border_left: Math.round(5.6 * rem), min_border_right: Math.round(1.4 * rem)})
      for (const part of chart.references()) {
        for (const name of ["axis_label_text_font_size", "major_label_text_font_size", "text_font_size"]) {
          if (name in part.properties) part.setv({[name]: `${Math.round(0.9 * rem)}px`}, {sync: false})
        }
      }
    }
  }

  outbox.properties.tags.change.connect(paint)
  window.addEventListener("resize", fit)
  fit()
  paint()
}
