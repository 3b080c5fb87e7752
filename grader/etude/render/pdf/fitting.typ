// Formulas, tables and figures, kept within the page however large they are.

#import "exam.typ": area, figure-scale, indent, typeface

// What is left of a line inside a list inside a part.
#let line-width = area.width - indent - 14mm

// Otherwise a tall formula reaches into the gaps between lines.
#let full-height = (top-edge: "bounds", bottom-edge: "bounds")

#let words(body) = box(text(font: typeface, body))
#let mono(body) = text(font: "DejaVu Sans Mono", size: 0.8em, body)
#let boxed(body) = box(stroke: 0.5pt, inset: (x: 0.3em), outset: (y: 0.35em), body)

// These two need a context.
#let shrunk(body, width) = {
  let size = measure(body)
  if size.width <= width and size.height <= area.height { return body }
  let factor = calc.min(width / size.width, 0.95 * area.height / size.height)
  box(scale(factor * 100%, reflow: true, box(width: size.width, body)))
}
#let broken(pieces, width) = pieces.map(piece => box(shrunk(piece, width))).join(" ")

#let formula(apart, ..pieces) = {
  let pieces = pieces.pos()
  let whole = math.equation(block: apart, pieces.map(piece => piece.body).sum(default: []))
  if not apart {
    return context {
      let size = measure(whole)
      set text(..full-height) if size.height > 1.2 * text.size
      // Left to itself, Typst would break a line after any `=`, even between a name and its matrix.
      if size.width <= line-width / 3 { box(whole) } else { broken(pieces, line-width) }
    }
  }
  block(width: 100%, layout(room => align(center, {
    if measure(whole).width <= 1.15 * room.width { return shrunk(whole, room.width) }
    set text(..full-height)
    broken(pieces.map(piece => $display(#piece.body)$), room.width)
  })))
}

// Prose wraps. A table that is still much too wide is cut in two, each with the rows' labels.
#let fitted-table(columns, rows, width) = {
  let build(prose) = table(
    columns: columns.map(column => if column.wraps { prose } else { auto }),
    align: columns.map(column => column.side + horizon),
    table.header(..rows.first()),
    ..rows.slice(1).flatten(),
  )
  if measure(build(auto)).width <= width { return build(auto) }
  let least = measure(build(9em)).width
  if least <= width { return build(1fr) }
  if least <= 1.2 * width or columns.len() < 3 { return shrunk(build(9em), width) }
  let middle = calc.quo(columns.len(), 2) + 1
  let labels = if columns.first().named { 1 } else { 0 }
  for (start, end) in ((labels, middle), (middle, columns.len())) {
    let half(cells) = cells.slice(0, labels) + cells.slice(start, end)
    block(fitted-table(half(columns), rows.map(half), width))
  }
}

#let tabular(columns, rows) = block(
  width: 100%,
  breakable: rows.len() > 10 or columns.len() > 10 or columns.any(column => column.wraps),
  layout(room => align(center, fitted-table(columns, rows, room.width))),
)

#let picture(file, width, height, description) = block(width: 100%, layout(room => {
  let factor = calc.min(figure-scale, room.width / width, 0.8 * area.height / height)
  align(center, image(file, width: factor * width, height: factor * height, alt: description))
}))
