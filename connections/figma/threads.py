"""Figma's flat list of comments, as threads."""

import re
from collections import defaultdict
from dataclasses import dataclass

from connections.figma.replies import Comment, Person


@dataclass(frozen=True)
class Thread:
    comments: list[Comment]  # the first, then the replies in order

    @property
    def first(self) -> Comment:
        return self.comments[0]

    @property
    def active_at(self) -> str:
        return max(comment.created_at for comment in self.comments)

    @property
    def node_id(self) -> str | None:
        """What it is pinned to, unless that is the bare canvas."""
        return self.first.client_meta.node_id if self.first.client_meta else None

    def has(self, comment_id: str | None) -> bool:
        return any(comment.id == comment_id for comment in self.comments)

    def mentions(self, person: Person) -> bool:
        mention = re.compile(rf"(?<!\w)@{re.escape(person.handle)}(?!\w)", re.IGNORECASE)
        return bool(person.handle) and any(mention.search(one.message) for one in self._by_others(person, since=0))

    def answers(self, person: Person) -> bool:
        writers = [comment.user.id for comment in self.comments]
        return person.id in writers and bool(self._by_others(person, since=writers.index(person.id)))

    def _by_others(self, person: Person, *, since: int) -> list[Comment]:
        return [comment for comment in self.comments[since:] if comment.user.id != person.id]


def threads_of(comments: list[Comment]) -> list[Thread]:
    """The most recently active first. Replies to a comment that couldn't be read still make a thread."""
    by_first = defaultdict(list)
    for comment in sorted(comments, key=lambda comment: (bool(comment.parent_id), comment.created_at)):
        by_first[comment.parent_id or comment.id].append(comment)
    return sorted(map(Thread, by_first.values()), key=lambda thread: thread.active_at, reverse=True)
