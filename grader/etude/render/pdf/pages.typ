// Puts an exam's pieces on pages. How each piece looks is up to templates/layouts/exam.typ.

#import "exam.typ" as look
#import "exam.typ": area

#let whole(body) = block(width: area.width, body)

// In the order of a `Layout` in typesetter.py.
#let sections(exam) = (
  (look.cover(exam),),
  ..exam.problems.map(problem => (
    look.statement(problem),
    ..problem.parts.map(part => (look.question(part), look.answer-box(part, auto))).flatten(),
  )),
)

#let attach-files(exam) = for (index, name) in exam.attachments.enumerate() {
  pdf.attach(name, read("attached-" + str(index), encoding: none))
}

// A piece that is taller than a page is really laid out, from the top of one, since where it
// breaks decides how far it reaches.
#let heights(exam) = look.style(exam, context {
  let natural = sections(exam).map(pieces => pieces.map(piece => measure(whole(piece)).height))
  let mark(end, s, p) = label(end + "-" + str(s) + "-" + str(p))
  for (s, pieces) in sections(exam).enumerate() {
    for (p, piece) in pieces.enumerate().filter(((p, _)) => natural.at(s).at(p) > area.height) {
      pagebreak(weak: true)
      [#metadata(none)#mark("start", s, p)]
      whole(piece)
      [#block(spacing: 0pt, height: 0pt)#mark("end", s, p)]
    }
  }
  context {
    let reach(s, p, height) = {
      if height <= area.height { return height }
      let (start, end) = ("start", "end").map(end => locate(mark(end, s, p)).position())
      calc.max(height, (end.page - start.page) * area.height + end.y - start.y)
    }
    let found = natural.enumerate().map(((s, section)) => {
      section.enumerate().map(((p, height)) => calc.ceil(reach(s, p, height).pt()))
    })
    [#metadata(found)<heights>]
  }
})

#let reserved(piece, height, ..options) = {
  context assert(
    measure(whole(piece)).height <= height,
    message: "this exam needs more room than its layout has. Measure it with the others",
  )
  if height > area.height { pagebreak(weak: true) }
  block(width: 100%, height: height, breakable: height > area.height, ..options, piece)
}

// Every piece has a fixed height, so the pages break alike whatever the pieces hold.
#let placed(exam, layout) = look.style(exam, {
  let (cover, ..problems) = layout.map(section => section.map(height => height * 1pt))
  assert(
    problems.len() == exam.problems.len()
      and problems.zip(exam.problems).all(((room, its)) => room.len() > 2 * its.parts.len()),
    message: "this exam has more parts than its layout has. Measure it with the others",
  )
  attach-files(exam)
  reserved(look.cover(exam), cover.first())
  pagebreak()
  for (problem, (opening, ..rest)) in exam.problems.zip(problems) {
    let fit(..heights) = heights.pos().sum() + heights.pos().len() * look.gaps.part <= area.height
    let keep = fit(opening, ..rest.slice(0, calc.min(2, rest.len())))
    reserved(look.statement(problem), opening, above: look.gaps.problem, sticky: keep)
    for (index, (asking, room)) in rest.chunks(2).enumerate() {
      // A problem picked from a pool may have fewer parts than its rivals.
      let part = problem.parts.at(index, default: none)
      let question = if part != none { look.question(part) }
      reserved(question, asking, above: look.gaps.part, below: 0pt, sticky: fit(asking, room))
      let room = calc.min(room, area.height)
      let box = if part == none { look.spare-box(room) } else { look.answer-box(part, room) }
      block(above: look.gaps.box, height: room, breakable: false, box)
    }
  }
  look.ending(exam)
})

#let flowing(exam) = look.style(exam, {
  attach-files(exam)
  look.cover(exam)
  pagebreak()
  for problem in exam.problems {
    block(width: 100%, above: look.gaps.problem, look.unbroken(look.statement(problem)))
    for part in problem.parts {
      let question = look.unbroken(look.question(part))
      block(width: 100%, above: look.gaps.part, below: 0pt, sticky: true, question)
      block(width: 100%, above: look.gaps.box, look.key(part))
    }
  }
})
