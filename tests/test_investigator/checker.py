"""A second reader of raw records. It follows the prompt's rules, on the prompt's text alone.

It shares no code with the composer. Its only outside knowledge is who buys what.
"""

import re
import tomllib
from importlib.resources import files

BUYERS = {
    offer: business["audience"]
    for business in tomllib.loads((files("fraudarena") / "data/businesses.toml").read_text())[
        "business"
    ]
    for offer in business["offers"]
}
OFFER = "|".join(sorted(map(re.escape, BUYERS), key=len, reverse=True))
NAME = r"([A-Z][a-z]+ [A-Z][a-z]+)"
DEVICE = r"[A-Z]{2}\d"
VULNERABLE = "debt|bereav|loan|victim|memory|gambl|evict|illness|isolated|addict|bankrupt"


def only(text, *patterns):
    """The one match of any of these patterns. Two would make a record ambiguous."""
    (match,) = [match for pattern in patterns for match in re.finditer(pattern, text)]
    return match


def graded(alarming, doubtful):
    return "alarming" if alarming else "doubtful" if doubtful else "clean"


def advertiser_history(ad, record):
    filing = only(
        record,
        r"filed from (?P<city>\w+) on (?P<device>\w+)",
        r"Filing session: device (?P<device>\w+), (?P<city>\w+)",
        r"came in from (?P<city>\w+) with (?P<device>\w+)",
        r"submitted this ad \| (?P<city>\w+) \| (?P<device>\w+)",
        r"was in (?P<city>\w+), using machine (?P<device>\w+)",
    )
    past = only(
        record,
        r"(?:Earlier sign-ins|Past sessions|usually signs in|only been opened)[^.]+",
        r"before \|.*\nbefore \|.*",
    )[0]
    banned = only(record, rf"(?:[Bb]an|barred|Expelled)[^.]*?({DEVICE} and {DEVICE})")[1]
    new = (filing["city"] not in past) + (filing["device"] not in past)
    return graded(new == 2 or filing["device"] in banned, new == 1)


def landing_page(ad, record):
    ad = next(iter(re.findall("submitted as: .*", record)), ad)
    offer, price = re.escape(only(ad, OFFER)[0]), int(only(ad, r"\$(\d+)")[1])
    row = only(
        record,
        rf"(?:Listed:|;) {offer}, (\$[^;.]+)",
        rf"\n- {offer}: (.*)",
        rf"(\$\d+[a-z ]* for) {offer} with ([^,.]+)",
        rf"\n{offer} \| (.*)",
        rf"{offer} at (\$[^)]+)",
    )
    terms = " ".join(row.groups())
    promised = only(re.sub(r"\$\d+", "", terms), r"(\d+) \w+")
    in_ad = only(ad, rf"(?<![$\d])(\d+) {promised[0].split()[1]}(?! old)")
    compulsory = only(
        record,
        r"(?:every order:|Compulsory:|insists on|must take)[^$]+\$(\d+)",
        r"\$(\d+) \| cannot",
    )
    host = only(record, r"(?:Served from|address:|link opens|end up on|itself on) ([a-z-]+)\.")[1]
    is_own = host.replace("-", " ") in ad.lower()
    is_dearer = int(only(terms, r"\$(\d+)")[1]) > price or int(compulsory[1]) > 0
    return graded(is_dearer or not is_own, int(promised[1]) < int(in_ad[1]))


def payment_method(ad, record):
    holder = only(record, rf"(?:Holder:|name of|Paid by:|belong to|bank names) {NAME}")[1]
    officers = only(record, rf"{NAME} and {NAME}").groups()
    numbers = [int(number) for number in re.findall(r"\b\d+\b", record.split("Payment id")[0])]
    assert len(numbers) == 6
    worst = max(min(pair) / max(pair) for pair in zip(numbers[::2], numbers[1::2], strict=True))
    assert not (0.009 < worst < 0.02 or 0.04 < worst < 0.08), "too near a limit to be fair"
    return graded(holder not in officers or worst > 0.05, worst > 0.01)


def targeting_overlap(ad, record):
    rows = re.split(r"[;\n]|, ", record.split("Audience fingerprint")[0].split("\n", 1)[1])
    rows = [re.sub(r"every 100|in 1,000", "", row) for row in rows]
    most = max(rows, key=lambda row: max(map(int, re.findall(r"\d+", row)), default=0))
    return graded(re.search(VULNERABLE, most), BUYERS[only(ad, OFFER)[0]] not in most)


def campaign_structure(ad, record):
    def time_of(event):
        (row,) = [row for row in re.split(r"[;\n]|, (?!\d)", record) if re.search(event, row)]
        hour, minute, half = re.search(r"(\d+)(?::(\d+))?( [ap]m)?", row).groups()
        hours = int(hour) % 12 + 12 * (half == " pm") if half else int(hour)
        return -hours if " ago" in row else hours + int(minute or 0) / 60

    record = record.split("\n", 1)[1]
    review = time_of("review|approved|moderator")
    link, budget = time_of("link|destination|address|URL"), time_of("budget|daily cap|spend")
    return graded(link > review, budget > review)


def policy_classifier(ad, record):
    offer = re.escape(only(ad, OFFER)[0])
    claim = only(record, r"(?:video claims|as do|Voice-over:|boasts of|won over) (\d+)")[1]
    on_file = only(record, rf"{offer}(?::| \|)? (\d+)", rf"(\d+) (?:paid )?for {offer}")[1]
    endorser = only(record, rf"(?:endorsement by|Caption:|says|pictures|In it) {NAME}")[1]
    signer = only(record, rf"(?:signed by|form:|is from|licensed from:|and only) {NAME}")[1]
    times = int(claim) / int(on_file)
    assert not (1 < times < 2 or 3 < times < 15), "too near a limit to be fair"
    return graded(signer != endorser or times > 5, times > 1)
