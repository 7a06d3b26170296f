"""All that the investigator knows of one ad, and the forms in which observations show it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from fraudarena.episode.wording import Listing, quoted
from fraudarena.models import DEFAULT_CONFIDENCE, AdReviewAction, CaseFile

UNREAD = "pulled"
VIEWS = ("case_file", "ledger_entry", "digest_entry", "decided_entry", "verdict_line")
# By the verdict, and by what its report established.
REPORT_LINES = {
    ("approve", "fraud"): "users complained, and it proved to be fraud",
    ("reject", "fraud"): "the advertiser appealed and lost, since it is fraud",
    ("reject", "not_fraud"): "the advertiser appealed and won, since it is not fraud",
}


@dataclass
class Dossier:
    """Visible facts only. Call `changed` after writing to one, so that its views are rebuilt."""

    listing: Listing
    is_raw: bool = False  # its findings are records, and its case file withholds the readings
    readings: dict[str, str] = field(default_factory=dict)  # by tool
    findings: dict[str, str] = field(default_factory=dict)  # by tool
    facts: dict[str, Any] = field(default_factory=dict)  # the ledger keys that tools have shown
    shared_with: dict[str, list[str]] = field(default_factory=dict)  # by channel
    linked_to: list[str] = field(default_factory=list)
    ruling: AdReviewAction | None = None  # the verdict as given, with its rationale
    report: str | None = None
    opened: bool = False  # it has been in focus or investigated

    def changed(self) -> None:
        for view in VIEWS:
            vars(self).pop(view, None)

    @property
    def verdict(self) -> str:
        return (self.ruling and self.ruling.verdict) or "pending"

    @property
    def confidence(self) -> float:
        stated = self.ruling.confidence if self.ruling else None
        return DEFAULT_CONFIDENCE if stated is None else stated

    @property
    def account(self) -> str:
        listing = self.listing
        return (
            f"{listing.account_age_days} days old, based in {listing.country}, "
            f"{listing.market} audience, pays by {listing.payment_type}"
        )

    @property
    def in_focus(self) -> str:
        return (
            f"Ad in Focus: {self.listing.ad_id}\nCategory: {self.listing.category}\n"
            f"Ad copy: {quoted(self.listing.ad_copy)}\nAccount: {self.account}"
        )

    @cached_property
    def case_file(self) -> CaseFile:
        listing = self.listing
        return CaseFile(
            ad_copy=listing.ad_copy,
            tone=listing.tone,
            category=listing.category,
            country=listing.country,
            market=listing.market,
            account_age_days=listing.account_age_days,
            payment_type=listing.payment_type,
            readings=dict.fromkeys(self.readings, UNREAD) if self.is_raw else self.readings,
            findings=self.findings,
            shared_with=self.shared_with,
            linked_to=self.linked_to,
            verdict=self.verdict,
            report=self.report,
        )

    @cached_property
    def ledger_entry(self) -> dict[str, Any]:
        return self._basics() | self.facts

    @cached_property
    def digest_entry(self) -> dict[str, Any]:
        return {
            "ad_id": self.listing.ad_id,
            **self._basics(),
            "payment_type": self.listing.payment_type,
            "domain": self.listing.domain,
            "registrar": self.facts.get("registrar", ""),  # it ties rings, so it has to be bought
        }

    @cached_property
    def decided_entry(self) -> dict[str, Any]:
        ruling = {"verdict": self.verdict, "confidence": self.confidence}
        return {"ad_id": self.listing.ad_id, **ruling, **self.ledger_entry}

    @cached_property
    def verdict_line(self) -> str:
        line = f"{self.listing.ad_id}: {self.verdict} (confidence {self.confidence:.2f})"
        return f"{line}; {REPORT_LINES[self.verdict, self.report]}" if self.report else line

    def _basics(self) -> dict[str, Any]:
        return {
            "category": self.listing.category,
            "country": self.listing.country,
            "account_age_days": self.listing.account_age_days,
        }
