"""Analyses of any shape for the figures, without a review. They are pooled by inverse variance."""

import math
import random

RATIOS = ("rr", "or", "hr")
LONG_NAMES = [
    "Wolfeschlegelsteinhausenbergerdorff-Featherstonehaugh 2019",
    "The International Collaborative Group on Moonberry Tea in Garden Gnomes (MOONBEAM-2) 2021",
    "Иванова 2020",
    "Nguyễn 2018",
    "王小明 2022",
    "محمد علي 2017",
    "Παπαδόπουλος 2016",
    '<script>alert("x")</script> & Co 2015',
]


def _interval(measure, yi, se):
    back = math.exp if measure in RATIOS else float
    return {"estimate": back(yi), "ci_lower": back(yi - 1.96 * se), "ci_upper": back(yi + 1.96 * se)}


def study(number, measure, yi, se, *, name=None, arms=True, tool=None, **more):
    chance = random.Random(number)

    def arm(name):
        n = chance.choice([12, 85, 240, 13598])
        if measure in ("md", "smd"):
            return {"name": name, "n": n, "events": None, "mean": chance.choice([-12.4, 130.25]), "sd": 100 / 7}
        return {"name": name, "n": n, "events": n // 7, "mean": None, "sd": None}

    grades = {"rob2": ["low", "some_concerns", "high"], "robins_i": ["moderate", "critical", "no_information"]}
    count = {"rob2": 5, "robins_i": 7}.get(tool, 0)
    domains = {f"D{domain + 1}": chance.choice(grades[tool]) for domain in range(count)}
    return {
        "study": name or f"{chance.choice(['Gnome', 'Pixie', 'Leprechaun', 'Elf'])} {1960 + number}",
        "paper_ref": f"pmid:{number}",
        "evidence_id": number,
        "page": 3,
        "intervention": arm("Tea") if arms else None,
        "comparator": arm("Water") if arms else None,
        "participants": 240,
        **_interval(measure, yi, se),
        "yi": yi,
        "vi": se**2,
        "subgroup": None,
        "risk_of_bias": domains.get("D1", "fair" if tool else None),
        "bias_tool": tool,
        "bias_domains": domains,
        "flags": [],
        "needs_checking": False,
        "arms_combined": False,
        "reversed": False,
    } | more


def _pooled(measure, studies):
    total = sum(1 / each["vi"] for each in studies)
    yi = sum(each["yi"] / each["vi"] for each in studies) / total
    wide = _interval(measure, yi, 3 * total**-0.5)
    has_prediction = len(studies) > 2
    return _interval(measure, yi, total**-0.5) | {
        "k": len(studies),
        "participants": 240 * len(studies),
        "se": total**-0.5,
        "statistic": yi * total**0.5,
        "t_df": None,
        "p": 0.028,
        "tau2": 0.313,
        "i2": 92.2,
        "q": 152.23,
        "q_p": 1e-9,
        "pi_lower": wide["ci_lower"] if has_prediction else None,
        "pi_upper": wide["ci_upper"] if has_prediction else None,
    }


def analysis(measure, studies, **more):
    total = sum(1 / each["vi"] for each in studies)
    names = dict.fromkeys(each["subgroup"] for each in studies if each["subgroup"])
    groups = {name: [each for each in studies if each["subgroup"] == name] for name in names}
    return {
        "synthesis_id": 1,
        "title": "Sleeplessness, at 28 days",
        "outcome": "Sleeplessness",
        "measure": measure,
        "model": "reml",
        "hartung_knapp": False,
        "conventions": "metafor",
        "subgroup_by": "subgroup" if groups else None,
        "higher_is_better": False,
        **_pooled(measure, studies),
        "intervention": "Moonberry tea",
        "comparator": "Rainwater",
        "unit": "minutes",
        "study_count": len(studies),
        "studies": [each | {"weight": 100 / each["vi"] / total} for each in studies],
        "left_out": [],
        "subgroups": [_pooled(measure, group) | {"name": name} for name, group in groups.items()],
        "subgroup_test": {"q": 1.87, "df": 1, "p": 0.39, "i2": 0.0} if groups else None,
        "leave_one_out": [],
        "without_high_risk": None,
        "without_flagged": None,
        "egger": None,
        "warnings": [],
    } | more


def shapes():
    """The analyses that are hardest to lay out, by name."""
    chance = random.Random(1)
    flagged = {"needs_checking": True, "flags": [{"code": "supplied_source", "message": ""}]}
    left_out = [{"study": name, "paper_ref": "", "evidence_id": None, "code": "", "reason": ""} for name in LONG_NAMES]
    sixty = []
    for number in range(60):
        se = chance.uniform(0.1, 0.9)
        subgroup = ["Gardens", "Forests", "Caves"][number % 3]
        sixty.append(study(number, "or", chance.gauss(-0.4, se), se, tool="rob2", subgroup=subgroup))
    named = []
    for number, name in enumerate(LONG_NAMES):
        more = {"name": name, "arms": number % 3 > 0, "tool": "robins_i", "subgroup": LONG_NAMES[number % 2]}
        named.append(study(number, "md", -3.0 * number, 2 + number, **more | (flagged if number == 2 else {})))
    return {
        "one": analysis("hr", [study(1, "hr", -0.3, 0.1, arms=False)], higher_is_better=None),
        "two": analysis("rr", [study(1, "rr", -0.9, 0.3, tool="rob2"), study(2, "rr", -0.4, 0.2, **flagged)]),
        "sixty": analysis("or", sixty),
        "names": analysis("md", named, intervention=LONG_NAMES[1], title=LONG_NAMES[1] * 2, left_out=left_out),
        "wide": analysis(
            "rr",
            [study(1, "rr", -0.2, 0.1, tool="nos"), study(2, "rr", 0.1, 0.2, tool="rob2"), study(3, "rr", -1, 5)],
            higher_is_better=True,
        ),
        "huge": analysis("md", [study(1, "md", 4e9, 1e9), study(2, "md", 123456.0, 50000), study(3, "md", 2e5, 4e4)]),
        "tiny": analysis("rd", [study(1, "rd", -4e-4, 1e-4), study(2, "rd", 1e-5, 2e-4), study(3, "rd", 0.0, 3e-4)]),
    }
