// The controls that Python describes. Each edits one key of the state.

const element = (tag, properties = {}, ...children) => {
  const made = Object.assign(document.createElement(tag), properties)
  made.append(...children)
  return made
}

// Each kind has a way to `build` it once, and to `fill` it from every later description.
const KINDS = {
  text: {
    build: () => element("p"),
    fill: (box, {label}) => box.textContent = label,
  },
  select: {
    build: ({label, options}) => element("label", {}, label, element("select", {ariaLabel: label},
      ...options.map(([value, text]) => new Option(text, value)))),
    fill: (box, {value}) => box.lastChild.value = value,
  },
  checkbox: {
    build: ({label}) => element("label", {}, element("input", {type: "checkbox"}), label),
    fill: (box, {value}) => box.firstChild.checked = value === "yes",
  },
  radio: {
    build: ({key, label, options}) => element("fieldset", {ariaLabel: label}, ...options.map(
      ([value, text]) => element("label", {}, element("input", {type: "radio", name: key, value}), text))),
    fill: (box, {value}) => box.querySelector(`[value="${value}"]`).checked = true,
  },
  slider: {
    build: () => element("div", {}, element("span"), element("input", {type: "number"}),
      element("input", {type: "range"}), element("small")),
    fill(box, {label, value, ends, step, possible, note = ""}) {
      const [title, field, handle, scale] = box.children, [min, max] = ends
      const [from, to] = possible ?? ends, owner = box.parentNode.dataset.name
      const ariaLabel = owner ? `${owner} ${label.toLowerCase()}` : label
      title.textContent = label
      Object.assign(handle, {ariaLabel, min, max, step, value})
      Object.assign(field, {ariaLabel, step, ariaInvalid: Boolean(possible) && (value < from || value > to)})
      if (!field.dataset.typing) field.value = value
      handle.style.setProperty("--from", `${100 * (from - min) / (max - min)}%`)
      handle.style.setProperty("--to", `${100 * (to - min) / (max - min)}%`)
      scale.replaceChildren(...[min, note, max].map(text => element("span", {}, text)))
    },
  },
}

function buildControl(control, edit) {
  const box = KINDS[control.kind].build(control)
  box.className = control.kind
  box.dataset.key = control.key
  box.oninput = ({target}) => {
    if (target.type === "number") target.dataset.typing = "yes"
    if (target.value === "") return
    if (control.kind === "slider") {
      for (const twin of box.querySelectorAll("input")) if (twin !== target) twin.value = target.value
    }
    edit(box.described, target.type === "checkbox" ? (target.checked ? "yes" : "no") : target.value)
  }
  // A field that is left shows the value in use, which may have been cut to fit.
  box.addEventListener("focusout", ({target}) => {
    if (!target.dataset.typing) return
    delete target.dataset.typing
    edit(box.described, null)
  })
  return box
}

// Controls are added and removed around the others, since moving one would end its drag.
function showControls(controls, edit) {
  const boxes = new Map([...document.querySelectorAll("[data-key]")].map(box => [box.dataset.key, box]))
  let before = null
  for (const control of controls) {
    const group = document.getElementById(control.group)
    const box = boxes.get(control.key) ?? buildControl(control, edit)
    if (!boxes.delete(control.key)) before?.parentNode === group ? before.after(box) : group.prepend(box)
    box.described = control
    KINDS[control.kind].fill(box, control)
    before = box
  }
  for (const box of boxes.values()) box.remove()
}
