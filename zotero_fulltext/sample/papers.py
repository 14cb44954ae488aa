"""Invented studies by invented gnomes. 10.5555 is the DOI prefix that is kept for examples."""

from dataclasses import dataclass

JOURNAL = "Journal of Imaginary Medicine"


@dataclass(frozen=True)
class SamplePaper:
    """A fictional paper: its Zotero record, and the text of each page."""

    key: str
    citation_key: str
    title: str
    authors: list[tuple[str, str]]
    year: int
    doi: str
    first_page: int
    pages: list[str]


PAPERS = [
    SamplePaper(
        "DEMA2345",
        "gnome2021",
        "Moonberry tea for sleep onset in garden gnomes: a fictional randomised trial",
        [("Alpha", "Gnome"), ("Beta", "Troll")],
        2021,
        "10.5555/fictional.moonberry",
        101,
        [
            "## Abstract\n"
            "Garden gnomes stand outdoors all night and sleep badly. We tested whether moonberry tea shortens sleep "
            "onset. It did, by about a fifth of an hour, and no gnome came to harm.\n"
            "## Methods\n"
            "We randomly assigned 240 gnomes from twelve imaginary gardens to a nightly thimble of moonberry tea or "
            "of warm rainwater for six weeks. An owl that did not know the allocation timed each gnome from dusk to "
            "its first snore.",
            "## Results\n"
            "All 240 gnomes completed the trial. Gnomes given moonberry tea fell asleep sooner than those given "
            "rainwater (mean difference -12.4 minutes, 95% CI -18.2 to -6.6). Snoring did not differ between the "
            "groups.\n"
            "Outcome | Moonberry tea | Rainwater\n"
            "Sleep onset, minutes | 21.3 | 33.7\n"
            "Snoring, n (%) | 31 (26%) | 29 (24%)\n"
            "## Discussion\n"
            "Moonberry tea seems to help gnomes to sleep. The chief limitation of this trial is that neither "
            "moonberries nor the participants exist, so the findings should not guide the care of anyone.\n"
            "## References\n"
            "1. Pixie G. Hat height and the weather in toadstool country. Annals of Nowhere 2019;4:1-9.",
        ],
    ),
    SamplePaper(
        "DEMB2345",
        "pixie2023",
        "Bedtime habits of woodland pixies: a fictional cohort study",
        [("Gamma", "Pixie")],
        2023,
        "10.5555/fictional.pixies",
        45,
        [
            "## Abstract\n"
            "We followed 1,204 woodland pixies for three make-believe winters, and asked each of them at every full "
            "moon what it drank before bed and how well it had slept.",
            "## Results\n"
            "Pixies who drank moonberry tea were no less likely to report late sleep onset (odds ratio 0.94, 95% CI "
            "0.71 to 1.25). Those who danced after midnight slept worst of all, whatever they drank.",
        ],
    ),
    SamplePaper(
        "DEMC2345",
        "dragon2019",
        "Mint leaves for hiccups in young dragons: a fictional case series",
        [("Delta", "Dragon"), ("Epsilon", "Elf")],
        2019,
        "10.5555/fictional.dragons",
        7,
        [
            "## Abstract\n"
            "Hiccups in young dragons are a common cause of scorched curtains. We describe eighteen dragons that were "
            "given mint leaves after each meal.",
            "## Results\n"
            "Hiccups stopped within a week in 15 of 18 dragons (83%). Two dragons set fire to the mint, and one ate "
            "the investigator's notebook.",
        ],
    ),
]

MORE_TRIALS = [
    SamplePaper(
        "DEMD2345",
        "sprite2022",
        "A thimble of moonberry tea for pond-side gnomes: a fictional randomised trial",
        [("Zeta", "Sprite")],
        2022,
        "10.5555/fictional.ponds",
        1,
        [
            "## Methods\n"
            "We randomly assigned 90 gnomes who fish at night to the tea or to rainwater.\n"
            "## Results\n"
            "An owl timed each gnome in minutes.\n"
            "Outcome | Moonberry tea (n = 46) | Rainwater (n = 44)\n"
            "Sleep onset, mean (SD) | 26.0 (17.5) | 32.1 (19.2)\n"
            "Fish caught, mean (SD) | 0.2 (0.5) | 0.3 (0.6)",
        ],
    ),
    SamplePaper(
        "DEME2345",
        "goblin2024",
        "Moonberry tea for gnomes on city balconies: a fictional randomised trial",
        [("Eta", "Goblin")],
        2024,
        "10.5555/fictional.balconies",
        1,
        [
            "## Methods\n"
            "We randomly assigned 150 gnomes who live under street lamps to the tea or to rainwater.\n"
            "## Results\n"
            "An owl timed each gnome in minutes.\n"
            "Outcome | Moonberry tea (n = 75) | Rainwater (n = 75)\n"
            "Sleep onset, mean (SD) | 28.4 (20.1) | 38.9 (22.6)\n"
            "Hats lost, mean (SD) | 1.1 (0.9) | 1.0 (0.8)",
        ],
    ),
]
"""Two more trials of the tea, so that the demonstration has three to pool."""
