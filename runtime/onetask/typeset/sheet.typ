// The look of a printed sheet. pdf.py follows this with one call of `sheet`, and gives it all text as strings.
// A `room` is the width that a part may take. Sizes and gaps match those of the Word file.

#let grey = rgb("4d5661")
#let shade = rgb("eef1f4")
#let pen = 0.5pt + luma(90)

#let sheet(
  body, title: "", heading-line: none, mark: none, footer: "", paper: (:), words: (:), leading: 0em, is-large: false,
) = {
  set document(title: title, date: none)
  // With these edges a line is as tall as in Word, and grows to hold a fraction.
  set text(..words, top-edge: 0.905em, bottom-edge: -0.245em, hyphenate: false, overhang: false)
  set text(tracking: 0.05em, spacing: 160%, ligatures: false) if is-large
  set par(leading: leading, spacing: 0.45em + leading, linebreaks: "simple")
  set page(..paper, footer: {
    set text(size: if is-large { 11pt } else { 8.5pt }, fill: grey, tracking: 0pt, spacing: 100%)
    set par(leading: 0pt)
    grid(columns: (1fr, auto), column-gutter: 2em, footer, context counter(page).display("1/1", both: true))
  })
  set list(body-indent: 0pt, marker-align: start)
  set enum(body-indent: 0pt, number-align: start)
  set table(stroke: pen, inset: (x: 0.5em, y: 0.3em))
  show link: underline.with(offset: 0.15em)
  show raw: set text(font: "DejaVu Sans Mono", size: 1.125em, tracking: 0pt, spacing: 100%)
  show math.equation: set text(size: 1.09em, top-edge: 0.83em, bottom-edge: -0.22em, tracking: 0pt, spacing: 100%)
  show heading: set text(size: words.size * 1.05)
  show heading: set block(above: 0.85em + leading, below: 0.3em + leading)
  show heading.where(level: 1): set text(size: words.size * 1.45)
  show heading.where(level: 1): set block(above: 0.15em, below: 0.5em)
  show heading.where(level: 2): set text(size: words.size * 1.18)
  // The letters of these scripts are joined, and must not be spaced out.
  let joined = regex("[\p{Arabic}\p{Syriac}\p{Devanagari}\p{Bengali}\p{Gurmukhi}]+")
  show: all => if is-large { show joined: set text(tracking: 0pt); all } else { all }
  if mark != none { block(below: 0.2em, text(size: 0.85em, fill: grey, mark)) }
  heading(level: 1, heading-line)
  body
}

#let note = text.with(size: 0.87em, fill: grey)

#let overflows(body, room) = measure(body, width: room).width >= room

// A word is broken between its letters only if it has no other way to fit.
#let long-word(word, room) = context if overflows(word, room) { word.clusters().join("\u{200b}") } else { word }

#let blank(width) = box(width: width, height: 1.65em, inset: (x: 1pt), baseline: 0.15em, box(
  width: 100%, height: 100%, stroke: (bottom: pen),
))

// The first six lines stay together, and the last is never alone on a side.
#let write-lines(count, height) = block(above: 0pt, below: 0.8em, for index in range(count) {
  let sticky = index < calc.min(count - 1, 5) or index == count - 2
  block(width: 100%, height: height, spacing: 0pt, stroke: (bottom: pen), breakable: false, sticky: sticky)
})

#let divider = block(spacing: 0.8em, line(length: 100%, stroke: 0.5pt + luma(170)))

#let question-gap = context v(par.spacing + 0.3em, weak: true)

#let whole = block.with(width: 100%, breakable: false)

// The body is kept on one side, unless it is taller than `most`.
#let whole-if-short(room, most, body) = context block(
  width: 100%, breakable: measure(body, width: room).height > most, body,
)

#let with-next = whole.with(sticky: true)

#let formula(source, alt, is-large: false) = {
  let body = eval(source, mode: "math").body
  // The leading parts a formula's own rows. Typst also lets it stand out of its line by most of that much.
  show math.equation: set par(leading: if "\\\\" in alt { 0.4em } else { -0.15em })
  math.equation(alt: alt, if is-large { math.display(body) } else { body })
}

// A formula that cannot be broken into lines that fit is shrunk.
#let fitted(body, room, most) = context {
  let size = measure(body)
  let factor = calc.min(1, most / calc.max(size.height, 1pt))
  if size.width > room and (factor < 1 or overflows(body, room)) { factor = calc.min(factor, room / size.width) }
  if factor < 1 { box(scale(factor * 100%, reflow: true, box(width: size.width + 1pt, body))) } else { body }
}

#let displayed(body) = block(width: 100%, spacing: 0.85em, align(center, body))

#let picture(svg, alt, width, height) = image(
  bytes(svg), format: "svg", alt: alt, width: width, height: height, fit: "contain",
)

#let captioned(body, caption) = block(width: 100%, spacing: 0.7em, align(center, {
  block(sticky: caption != none, below: 0.3em, body)
  if caption != none { note(caption) }
}))

#let marker(width, body) = box(width: width, body)

#let bullets(indent, ..items) = list(marker: marker(indent, h(0.6em) + "•"), ..items)

#let numbered(indent, pattern, ..items) = enum(numbering: n => marker(indent, numbering(pattern, n)), ..items)

#let code(source) = block(width: 100%, fill: luma(246), inset: 0.4em, {
  set text(dir: ltr)
  raw(source, block: true)
})

#let quotation(side, body) = block(width: 100%, inset: ((side): 1em), stroke: ((side): 1.5pt + luma(190)), body)

#let framed(body) = block(width: 100%, inset: 0.6em, spacing: 0.8em, stroke: 1pt + black, radius: 2pt, body)
