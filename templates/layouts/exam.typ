// How a printed exam and its key look. To change it, copy this file to templates/layouts/ in
// your course, and keep the names that it defines.

#let sheet = (width: 210mm, height: 297mm) // US Letter is 8.5in by 11in
#let margin = (x: 20mm, y: 22mm)
#let area = (width: sheet.width - 2 * margin.x, height: sheet.height - 2 * margin.y)
#let indent = 11mm // of a part's text, beside its number
#let gaps = (problem: 9mm, part: 5mm, box: 2.5mm)
#let typeface = "New Computer Modern"
#let figure-scale = 0.72
#let handwriting = 8mm // the height of one line

#let grey = luma(65)
#let rule = 0.6pt + luma(60)
#let faint = 0.4pt + luma(185)

#let amount(points) = str(calc.round(points, digits: 2))
#let worth(points) = amount(points) + if points == 1 { " point" } else { " points" }
#let small(body) = text(size: 8.5pt, fill: grey, body)

// One line, made smaller if it is too long.
#let squeezed(body) = layout(room => {
  let width = measure(body).width
  if width <= room.width { return body }
  scale(room.width / width * 100%, reflow: true, box(width: width, body))
})

// Keeps a short passage on one page.
#let unbroken(body) = context {
  let height = measure(body, width: area.width - indent).height
  block(width: 100%, breakable: height > area.height / 3, body)
}

#let owner(exam) = {
  let version = if exam.version != none { "Version " + str(exam.version) }
  let words = (exam.name, exam.id, version).filter(word => word not in ("", none))
  words.map(word => box(word)).join(" · ")
}

#let style(exam, body) = {
  set document(title: exam.title, date: none)
  set text(font: typeface, size: 10.5pt, lang: "en", region: "gb")
  set par(leading: 0.62em, spacing: 0.95em)
  set page(
    ..sheet,
    margin: margin,
    header: context if here().page() > 1 and exam.id == "" and not exam.solved {
      align(right, small[Student ID #box(width: 45mm, stroke: (bottom: faint))])
    },
    footer: small(grid(
      columns: (1fr, 1.4fr, auto),
      column-gutter: 6mm,
      squeezed(exam.title + if exam.solved { ": key" }),
      align(right, squeezed(owner(exam))),
      context [Page #here().page() of #counter(page).final().first()],
    )),
  )
  set list(indent: 2mm, spacing: 0.8em)
  set enum(indent: 2mm, spacing: 0.8em)
  set table(
    inset: (x: 6pt, y: 4.5pt),
    stroke: (_, y) => (bottom: if y == 0 { rule } else { faint }),
  )
  set math.mat(row-gap: 0.35em)
  show raw.where(block: true): code => block(width: 100%, inset: (left: 3mm, y: 1mm), {
    set text(size: 8pt)
    set par(leading: 0.55em, spacing: 0.55em)
    // The rest of a long line hangs further in than the line itself, so that it reads as one.
    for line in code.lines {
      let depth = line.text.len() - line.text.trim(" ", at: start).len()
      par(hanging-indent: calc.min(depth + 6, 30) * 0.6em, line.text + sym.zws)
    }
  })
  show heading: set text(size: 12.5pt)
  body
}

#let cover(exam) = {
  v(18mm)
  block(height: 12mm, squeezed(text(size: 24pt, weight: "bold", exam.title)))
  text(size: 13pt, fill: grey, {
    if exam.solved [Key and marking guide · ]
    if exam.version != none [Version #exam.version · ]
    worth(exam.points)
  })
  v(8mm)
  if exam.id + exam.name != "" or not exam.solved {
    let field(value) = block(
      width: 100%, height: 12mm, inset: (bottom: 2mm), stroke: (bottom: rule),
      align(bottom, squeezed(text(size: 14pt, value))),
    )
    grid(
      columns: (26mm, 1fr),
      align: bottom,
      pad(bottom: 2mm)[Name], field(exam.name),
      pad(bottom: 2mm)[Student ID], field(exam.id),
    )
    v(8mm)
  }
  if exam.solved [
    - Accept any answer that is equal to the one given.
    - Where a part follows from an earlier one, work it out from the student's own earlier answer,
      so that one slip costs marks once.
    - Each named mistake is listed with the answer that it leads to on this paper.
  ] else [
    - Write each answer inside its box. Where a box has a space marked _Answer_, put your result
      there, and your working above it.
    - To take back a tick, fill its box in completely.
    - $log$ is the natural logarithm, unless a question says otherwise.
  ]
  v(8mm)
  table(
    columns: (10mm, 1fr, 18mm, 24mm),
    align: (right + horizon, left + horizon, right + horizon, center + horizon),
    inset: (x: 6pt, y: if exam.problems.len() > 14 { 4pt } else { 8pt }),
    stroke: (x, y) => (
      bottom: if y in (0, exam.problems.len()) { rule } else { faint },
      left: if x == 3 { faint },
    ),
    table.header([], [*Problem*], [*Points*], [*Score*]),
    ..exam.problems.map(it => ([#it.number], it.title, amount(it.points), [])).flatten(),
    [], [*Total*], strong(amount(exam.points)), [],
  )
}

#let statement(problem) = {
  block(width: 100%, sticky: true, inset: (bottom: 2mm), stroke: (bottom: rule), grid(
    columns: (indent, 1fr, auto),
    align: (top, top, bottom),
    text(size: 12.5pt, strong[#problem.number]), heading(problem.title), worth(problem.points),
  ))
  problem.statement
  if problem.symbols != none { block(text(size: 9.5pt, fill: grey)[Symbols: #problem.symbols]) }
}

#let question(part) = pad(left: indent, bottom: 0.5mm, enum(
  numbering: _ => box(width: indent, align(left, strong(part.number))),
  indent: -indent,
  body-indent: 0pt,
  block(width: 100%, {
    text(fill: grey)[(#worth(part.points)) ]
    part.prompt
    if part.rows != () { enum(..part.rows) }
    if part.options != () { block(above: 1.1em, enum(numbering: "(a)", ..part.options)) }
    if part.instruction != none { block(text(size: 9.5pt, fill: grey, part.instruction)) }
  }),
))

#let frame(height, body) = pad(left: indent, block(width: 100%, height: height, stroke: rule, body))

// `height` is `auto` while the box is measured, and then at least what it measured.
#let answer-box(part, height) = {
  let (style, working, answer, labels) = part.room
  let cells(side, gap) = block(inset: (x: 3mm, y: 2.5mm), par(leading: 2.5mm, {
    let square = box(width: side, height: side, stroke: rule)
    let cell(name) = box(grid(columns: 2, column-gutter: 1.5mm, align: horizon, name, square))
    let marked = labels.map(label => if style == "ticks" [(#label)] else [#label.])
    marked.map(cell).join(h(gap, weak: true))
  }))
  let foot = if style == "ticks" {
    cells(4.5mm, 7mm)
  } else if style == "slots" {
    cells(8mm, 4mm)
  } else if style == "answer" {
    let strip = (height: answer * handwriting, inset: 1.5mm, stroke: (top: faint))
    block(width: 100%, ..strip, small[Answer])
  }
  if height == auto { return frame(auto, stack(block(height: working * handwriting), foot)) }
  frame(height, {
    if style == "ruled" {
      for row in range(1, int(calc.round(height / handwriting))) {
        place(dx: 2mm, dy: row * handwriting, line(length: 100% - 4mm, stroke: faint))
      }
    }
    place(bottom, foot)
    // The box may be on another page than its question, and is cut out when it is scanned.
    place(top + left, dx: -indent, dy: 1mm, small(part.number))
  })
}

#let spare-box(height) = frame(height, pad(1.5mm, small[Spare room: no question goes here.]))

// It takes no room, so it never starts a page.
#let ending(exam) = block(width: 100%, height: 0pt, spacing: 0pt, {
  place(center, dy: 2mm, small[End of the exam])
})

#let key(part) = pad(left: indent, {
  let key = part.key
  let title(words) = block(sticky: true, above: 1.2em, below: 0.7em, small(strong(words)))
  unbroken(block(width: 100%, fill: luma(243), inset: 3mm, {
    title[Answer]
    key.answer
    let follows = if key.follows != () [Follows from #key.follows.join(", ", last: " and ").]
    for note in (key.latitude, follows).filter(note => note != none) {
      block(text(size: 9.5pt, fill: grey, note))
    }
  }))
  set text(size: 10pt)
  if key.solution != none {
    title[Worked solution]
    key.solution
  }
  if key.rubric != () {
    title[Rubric]
    table(
      columns: (1fr, auto),
      stroke: (y: faint, x: none),
      ..key.rubric.map(line => (line.text, worth(line.points))).flatten(),
    )
  }
  if key.mistakes != () { title[Named mistakes] }
  for mistake in key.mistakes {
    unbroken(block(width: 100%, inset: (left: 3mm, y: 0.5mm), stroke: (left: 1.5pt + luma(200)), {
      set par(spacing: 0.75em)
      emph(mistake.name + ": ")
      mistake.answer
      text(size: 9.5pt, fill: grey, mistake.lesson)
    }))
  }
})
