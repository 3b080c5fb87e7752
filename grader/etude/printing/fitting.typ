// Formulas, tables and figures, kept within the page however large they are.

#import "exam.typ": area, figure-scale, indent

// What is left of a line inside a list inside a part.
#let line-width = area.width - indent - 14mm

#let mono(body) = text(font: "DejaVu Sans Mono", size: 0.8em, body)
#let boxed(body) = box(stroke: 0.5pt, inset: (x: 0.3em), outset: (y: 0.35em), body)

// These two need a context.
#let shrunk(body, width) = {
  let size = measure(body)
  if size.width <= width and size.height <= area.height { return body }
  let factor = calc.min(width / size.width, 0.95 * area.height / size.height)
  box(scale(factor * 100%, reflow: true, box(width: size.width, body)))
}
#let broken(pieces, width) = pieces.map(piece => shrunk(piece, width)).join(" ")

#let formula(display, ..pieces) = {
  let pieces = pieces.pos()
  let whole = math.equation(block: display, pieces.map(piece => piece.body).sum(default: []))
  if not display {
    return context if measure(whole).width <= line-width { whole } else { broken(pieces, line-width) }
  }
  block(width: 100%, layout(room => align(center, {
    if measure(whole).width <= 1.15 * room.width { return shrunk(whole, room.width) }
    set text(top-edge: "bounds", bottom-edge: "bounds")
    broken(pieces.map(piece => $display(#piece.body)$), room.width)
  })))
}

#let tabular(columns, rows) = block(width: 100%, layout(room => {
  let build(prose) = table(
    columns: columns.map(column => if column.wraps { prose } else { auto }),
    align: columns.map(column => column.side + horizon),
    table.header(..rows.first()),
    ..rows.slice(1).flatten(),
  )
  let size = measure(build(auto))
  let fitted = if size.width <= room.width {
    build(auto)
  } else if measure(build(9em)).width <= room.width {
    build(1fr)
  } else {
    shrunk(build(9em), room.width)
  }
  block(width: 100%, breakable: size.height > area.height / 3, align(center, fitted))
}))

#let picture(file, width, height, description) = block(width: 100%, layout(room => {
  let factor = calc.min(figure-scale, room.width / width, 0.8 * area.height / height)
  align(center, image(file, width: factor * width, height: factor * height, alt: description))
}))
