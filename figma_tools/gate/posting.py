"""Posting a comment once. Figma has no idempotency key, and a lost reply doesn't say whether the comment landed."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Protocol

from django.db.models import Q
from django.utils import timezone

from aicoven.covens.leases import hold
from aicoven.covens.models import Membership
from aicoven.crypto import digest
from aicoven.errors import AICovenError, NotFound, Unconfirmed, Unreachable
from connections.figma.client import Comment
from connections.figma.errors import NeverSent
from figma_tools.models import Posting

REPEAT_WINDOW = timedelta(minutes=10)
UNCONFIRMED_MEMORY = timedelta(days=1)  # whenever its call is repeated, it is looked for first
LANDING_TIME = timedelta(minutes=2)  # a comment that hasn't shown by then never will
SUFFIX = "(Posted by an agent via AICoven)"


@dataclass(frozen=True)
class Draft:
    message: str
    node_id: str | None
    reply_to: str | None

    def text(self, *, signed: bool) -> str:
        return f"{self.message}\n\n{SUFFIX}" if signed else self.message

    def matches(self, comment: Comment) -> bool:
        node_id = comment.client_meta.node_id if comment.client_meta else None
        same_place = comment.parent_id == (self.reply_to or "") and (bool(self.reply_to) or node_id == self.node_id)
        return same_place and comment.message.removesuffix(SUFFIX).split() == self.message.replace("\0", "").split()


@dataclass(frozen=True)
class Posted:
    comment_id: str
    thread_id: str
    repeated: bool = False  # an equal one had been posted within the window
    read_back: bool = True


class Board(Protocol):
    def comments(self) -> list[Comment]: ...

    def send_comment(self, draft: Draft) -> Comment: ...


def post_once(board: Board, draft: Draft, *, member: Membership, file_key: str, wait: float) -> Posted:
    # Reading first also settles which account posts.
    comments = board.comments()
    if draft.reply_to:
        draft = Draft(draft.message, None, _thread_of(draft.reply_to, comments))
    fingerprint = digest(f"{member.pk} {file_key} {draft.node_id} {draft.reply_to} {' '.join(draft.message.split())}")
    with hold(f"comment:{fingerprint}", wait=wait):
        now = timezone.now()
        answered = Q(sent_at__lt=now - REPEAT_WINDOW) & ~Q(comment_id="")
        Posting.objects.filter(answered | Q(sent_at__lt=now - UNCONFIRMED_MEMORY)).delete()
        if posting := Posting.objects.filter(fingerprint=fingerprint).first():
            if comment_id := posting.comment_id or _find_landed(posting, draft, comments):
                return Posted(comment_id, draft.reply_to or comment_id, repeated=True)
            if now - posting.sent_at < LANDING_TIME:
                raise _unconfirmed()
            posting.delete()
        lookalikes = [comment.id for comment in comments if draft.matches(comment)]
        return _post(
            board, draft, Posting.objects.create(member=member, fingerprint=fingerprint, lookalikes=lookalikes)
        )


def _post(board: Board, draft: Draft, posting: Posting) -> Posted:
    try:
        _note_landed(posting, board.send_comment(draft).id)
    except AICovenError as failure:
        if isinstance(failure, NeverSent) or not isinstance(failure, Unreachable):
            posting.delete()
            raise
    try:
        comments = board.comments()
    except AICovenError as failure:
        if not posting.comment_id:
            raise _unconfirmed() from failure
        return Posted(posting.comment_id, draft.reply_to or posting.comment_id, read_back=False)
    comment_id = posting.comment_id or _find_landed(posting, draft, comments)
    if all(comment.id != comment_id for comment in comments):
        raise _unconfirmed()
    return Posted(comment_id, draft.reply_to or comment_id)


def _find_landed(posting: Posting, draft: Draft, comments: list[Comment]) -> str:
    for comment in comments:
        if draft.matches(comment) and comment.id not in posting.lookalikes:
            _note_landed(posting, comment.id)
            return comment.id
    return ""


def _note_landed(posting: Posting, comment_id: str) -> None:
    posting.comment_id = comment_id
    Posting.objects.filter(pk=posting.pk).update(comment_id=comment_id, sent_at=timezone.now())


def _thread_of(comment_id: str, comments: list[Comment]) -> str:
    """Figma takes replies only to a thread's first comment."""
    for comment in comments:
        if comment.id == comment_id:
            return comment.parent_id or comment.id
    raise NotFound("This file has no comment with that id. read_comments gives each thread's id.")


def _unconfirmed() -> Unconfirmed:
    return Unconfirmed(
        "Figma didn't confirm the comment, and it may still appear. It was not sent again. "
        "Repeat this call unchanged in two minutes: it posts only if the comment never arrived."
    )
