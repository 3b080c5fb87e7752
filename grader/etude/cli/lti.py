"""`etude lti ...`: connecting the course's server to an LMS."""

from dataclasses import asdict

import click

import etude
from etude.cli import options as shared
from etude.cli.terminal import print_json, say, warn

MOST_NAMED = 10


@click.command()
def register() -> None:
    """Print a one-time address for the LMS's administrator."""
    say(address := etude.Course().lti_register())
    if not address.startswith("https://"):
        warn(
            "An LMS cannot use this address. Set `url` in course.toml to the server's public https "
            "address, and run this again."
        )
    warn(
        "With the server running, give this to the LMS for dynamic registration, or open it to see "
        "what to paste. It works once, within a week."
    )


@click.command()
@click.argument("code")
@shared.undo
def connect(code: str, undo: bool) -> None:
    """Connect the LMS course that showed you this code."""
    lms = etude.Course().lti_connect(code, undo=undo)
    say(f"{'Disconnected' if undo else 'Connected'}: {lms.title or lms.context}, at {lms.issuer}.")


@click.command()
@shared.json
def status(json: bool) -> None:
    """Show what is connected, and which grades have not arrived."""
    found = etude.Course().lti_status()
    if json:
        return print_json(asdict(found))
    if not found.platforms:
        return say("etude is registered with no LMS. Begin with `etude lti register`.")
    if not found.course:
        say("No course is connected. Open etude from yours, and then run `etude lti connect CODE`.")
        return say(*(f"{e.code}  {e.title}, opened by {e.asked_by}" for e in found.asking))
    say(f"Connected: {found.course.title or found.course.context}, at {found.course.issuer}.")
    say(f"Students matched: {found.matched}.", *found.problems)
    for delivery in found.grades:
        say(f"{delivery.assignment}: {delivery.arrived} arrived.")
        for why, students in delivery.missing.items():
            more = f" and {len(students) - MOST_NAMED} more" * (len(students) > MOST_NAMED)
            say(f"  {', '.join(students[:MOST_NAMED])}{more}: {why}")
    return None


@click.command()
@click.option("--again", is_flag=True, help="Also those that have arrived.")
@click.pass_context
def sync(context: click.Context, again: bool) -> None:
    """Read the LMS's members and send the grades now."""
    etude.Course().lti_sync(again=again)
    context.invoke(status)


@click.command()
def rotate_key() -> None:
    """Replace the key with which etude signs."""
    etude.Course().lti_rotate_key()
    say("etude signs with a new key. If the old one has leaked, run this again to withdraw it now.")
