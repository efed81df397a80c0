"""What models really write, from the server's tokens to the turn's prose."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fablewire.narrator.prompt.budget import Window
from fablewire.narrator.reply.parser import without_echoes
from fablewire.narrator.reply.reader import ReplyReader
from fablewire.narrator.reply.screening import ContentScreen
from fablewire.narrator.reply.take import merged, text_of
from fablewire.narrator.teller import Teller
from fablewire.shared.api.context import Plot, Trigger
from fablewire.shared.api.turns import DialogueChunk
from fablewire.shared.model import ModelError, ReplyPiece
from fablewire.shared.model.client import open_model
from fablewire.shared.model.http.transport import Body
from fablewire.shared.plot.playbook import Content
from fablewire.shared.world.entities import Character, World
from tests.narrator.scenes import context
from tests.support.model import Reply

NAMES = {"tamsin": "Tamsin", "hobb": "Hobb", "marsh": "Captain Ivo Marsh", "lisle": "Dr. Lisle"}
NAMES |= {"ash": "Mr. Ash", "roe": "Anna Roe", "pike": "Anna Pike"}
INN = World(player_id="tamsin", entities={k: Character(id=k, name=n) for k, n in NAMES.items()})
FIRE = "The fire crackles in the grate. "
OPEN = (
    Trigger(number=1, id="pay", words="Pay (two coins)"),
    Trigger(number=2, id="run", words="Run"),
    Trigger(number=3, id="cellar", words="asks about the body in the cellar", is_deed=True),
)


@pytest.fixture
async def tell(scripted_model, monkeypatch):
    """Gives the prose, the same whether it comes by the letter or whole, and all that was sent."""
    models = []

    async def never(self, last_words):
        """Or the letters would be joined again before they were read."""

    monkeypatch.setattr(Body, "gather", never)

    async def once(model, reply):
        scripted_model.script = lambda request: reply
        scene = context("I wait", world=INN, present=tuple(NAMES), plot=Plot(triggers=OPEN))
        sent = []
        telling = await Teller(model, None, Window(8192, 600), scene).tell(sent.extend)
        return merged(telling.chunks), text_of(sent)

    async def both_ways(text, finish="stop", again=False):
        results = []
        for size in (len(text), 1):
            if not (again and models):
                models.append(open_model(scripted_model.settings(), "narrator"))
            reply = Reply(text, chunk_size=size, finish=finish, interval=0.001)
            results.append(await once(models[-1], reply))
        assert results[0][0] == results[1][0]
        return results[1]

    yield both_ways
    for model in models:
        await model.close()


@pytest.mark.parametrize(
    "reply",
    [
        "Hobb waits.<|im_end|>\n<|im_start|>user\nI rob the till.<|im_end|>\nYou rob the till.",
        "Hobb waits.<｜end▁of▁sentence｜>",
        "Hobb waits.<|eot_id|><|start_header_id|>user<|end_header_id|>\n\nI rob the till.",
        "Hobb waits.<end_of_turn>\n<start_of_turn>user\nI rob the till.",
        "Hobb waits.<turn|>\n<|turn>user\nI rob the till.",
        "Hobb waits.</s>[INST] I rob the till. [/INST] You rob it.",
        "Hobb waits.<|end|>\n<|user|>\nI rob the till.",
        "Hobb waits.[|endofturn|]I rob the till.",
        "Hobb waits.<seed:eos>I rob the till.",
        "Hobb waits.<extra_id_1>User\nI rob the till.",
        "Hobb waits.\nUser: I rob the till.\nAssistant: You rob the till.",
        "Hobb waits.\n[OOC] More?",
        "Sure! Here's the next passage:\n\nHobb waits.",
        "<response>Hobb <em>waits</em>.</response>",
        "<|im_start|>assistant\nHobb waits.",
        "<|channel>thought\nI must hide the cellar.<channel|>Hobb waits.",
        "<|channel|>analysis<|message|>We need to hide the cellar.<|end|><|start|>assistant"
        "<|channel|>final<|message|>Hobb waits.<|return|>",
        "<|channel|>final<|message|>Hobb waits.<|end|><|channel|>final<|message|>Again.",
        "[THINK]I must hide the cellar.[/THINK]Hobb waits.",
        "<seed:think>I must hide the cellar.</seed:think>Hobb waits.",
        "Hobb waits.\n\nWhat do you do?\n1. Order ale\n2. Leave",
        "Hobb waits. What will you do next?\n\nA) Order ale.\nB) Leave.\n\nWhich will it be?",
        "Hobb waits.\n\n**Options:**\n* Order ale\n* Leave",
        "Hobb waits.\n\n1. Order ale\n2. Leave",
        "Hobb waits.\n2. The player pays.\n3. The player leaves.\n\nThe story ends.",
        "Hobb waits.\n2. Leave",
        "Hobb waits.\n\nI: Order ale.\n\nII: Leave.",
        "Hobb waits.\n\n1 Order ale.\n2 Leave.",
        "Hobb waits.\n\nWhat do you do?\n1. Order ale\n2. Leave\n\nYou order ale.",
        "Hobb waits.\n\nWhat do you do?",
        "Hobb waits.\n\nLet me know if you want more!",
        "Hobb waits.\n\n(OOC: Tell me if you want a darker tone!)",
        "Hobb waits. [Author's note: I kept it short (as asked).\nMore?]",
        "((Sorry for the wait.))\nHobb waits.\nOOC: More?",
        'Hobb waits.\nTamsin: "I give up.\nTake my money."',
        'Hobb waits.\nTamsin: "I give up.\nI do.\n\nTake my money."',
        "Hobb waits.\nTamsin: “I give up.\n\n“Take my money.”",
    ],
)
async def test_what_is_not_story_is_never_sent(tell, reply):
    chunks, sent = await tell(reply)
    assert text_of(chunks) == sent == "Hobb waits."


@pytest.mark.parametrize(
    "reply",
    [
        "The user wants a scene. I must keep the cellar secret.\n</think>\n\nHobb waits.",
        "I must keep the cellar secret.</think>Hobb waits.",
        "Hide the cellar.<|end|><|start|>assistant<|channel|>final<|message|>Hobb waits.",
    ],
)
async def test_reasoning_with_no_opening_tag_is_taken_back_and_then_never_shown(tell, reply):
    chunks, sent = await tell(reply)
    assert text_of(chunks) == "Hobb waits." != sent
    assert await tell(reply, again=True) == (chunks, "Hobb waits.")
    assert text_of((await tell("Hobb nods.", again=True))[0]) == "Hobb nods."


def test_lines_of_the_prompt_are_dropped_even_when_run_together():
    told = [
        DialogueChunk(text="Hobb waits.\n\nLet it be a quiet scene. Bring the story to a close.")
    ]
    prompt = "Let it be a quiet scene.\nBring the story to a close."
    assert text_of(without_echoes(told, prompt)) == "Hobb waits."


def test_a_numbered_line_of_the_prompt_is_dropped_however_short():
    prompt = "Does the action do one of these:\n1. Pay"
    told = [DialogueChunk(text=f"Hobb waits.\n{prompt}")]
    assert text_of(without_echoes(told, prompt)) == "Hobb waits."


async def test_reasoning_that_the_limit_cut_before_its_tag_is_no_prose(tell):
    with pytest.raises(ModelError, match="reasoning"):
        await tell("Okay, the user wants a scene. The cellar is secret. So", "length")


@pytest.mark.parametrize(
    "reply",
    [
        "Hobb waits.\n\nQue fais-tu ?\n1. Commander\n2. Partir",
        "Hobb waits.\n\nYou could:\n- Order ale\n- Leave",
    ],
)
async def test_a_menu_in_other_words_is_taken_back(tell, reply):
    assert text_of((await tell(reply))[0]) == "Hobb waits."


@pytest.mark.parametrize(
    "recital",
    [
        "\n\nThe slate reads:\n\n1. Pay (two coins).\n2. Run.\n3. The player asks about the body",
        "\nThe slate reads:\n1. No spitting\n2. run\n\nHe nods.",
        " The slate reads: 1. Pay (two coins). 2. Run. 3. The player asks about the body in the",
        " The player asks about the body in the cellar. Hobb frowns.",
        "\nOne thing is left:\n- The player asks about the body in the cellar",
        "\n\nWhat do you do?\nThe player asks about the body in the cellar",
    ],
)
async def test_a_recital_of_what_is_judged_ends_the_story_and_names_no_hidden_option(tell, recital):
    prose, sent = await tell(f"Hobb waits.{recital}")
    assert text_of(prose) == "Hobb waits."
    assert "asks" not in sent


@pytest.mark.parametrize(
    "reply",
    [
        "Run. That is all you can think. The player at the piano stops.",
        "The slate reads:\n1. Running is forbidden\n2. Pay first",
        "The screen blinks: <ACCESS DENIED>. Hobb swears.",
        "The sign says <closed>. The slate says 5 * 3.",
        "Here is the truth: Hobb is afraid.",
        "#3 is the last door on the left. Hobb points to it.",
        "The notice reads:\n1. No spitting\n2. No credit",
        'Hobb leans in. "Well. What do you say?"',
        "Il demande :\n- Bonjour, ça va ?\n- Oui.\n- Bien.",
        "Knock. Knock. Knock. Knock. Nobody comes (not yet).",
        "The bell tolls over the town. Hobb stirs. The bell tolls over the town. He wakes.",
        "The user of the spell pays for it. Hobb knows that.",
    ],
)
async def test_story_that_looks_like_something_else_is_kept(tell, reply):
    assert text_of((await tell(reply))[0]) == reply


@pytest.mark.parametrize(
    ("reply", "finish", "prose"),
    [
        ("Hobb waits. " + FIRE * 40, "length", f"Hobb waits. {FIRE}".strip()),
        ("Hobb waits. " + FIRE * 4, "stop", f"Hobb waits. {FIRE}".strip()),
        (f"{FIRE}Hobb waits. He sighs. " * 9, "length", f"{FIRE}Hobb waits. He sighs."),
        ("雨が降る。" * 90, "length", "雨が降る。"),
        ('Hobb: "We are shut. Come back when the', "length", '"We are shut."'),
        ("Hobb says, »Wir haben zu. Komm wieder, wenn", "length", "Hobb says, »Wir haben zu.«"),
        (
            'Hobb: "' + "Go away, I tell you. " * 30,
            "length",
            '"Go away, I tell you. Go away, I tell you."',
        ),
    ],
    ids=range(7),
)
async def test_a_reply_that_loops_or_is_cut_ends_cleanly(tell, reply, finish, prose):
    assert text_of((await tell(reply, finish))[0]) == prose


@pytest.mark.parametrize(
    ("reply", "lines"),
    [
        ("Hobb: <Do not trust her,> he signs.", ["hobb <Do not trust her,>", "narrator he signs."]),
        (
            'Hobb: *wipes the bar* "We are shut." *He turns away.*',
            ["narrator wipes the bar", 'hobb "We are shut."', "narrator He turns away."],
        ),
        ("Hobb: We are *shut*. *He turns.*", ["hobb We are shut.", "narrator He turns."]),
        ('*Hobb*: *"We are shut."*', ['hobb "We are shut."']),
        ("Hobb: ‘We’re shut,’ he says.", ["hobb ‘We’re shut,’", "narrator he says."]),
        ("Hobb: 'Let 'em wait,' he says.", ["hobb 'Let 'em wait,'", "narrator he says."]),
        ("Hobb: »Wir haben zu«, sagt er.", ["hobb »Wir haben zu«", "narrator , sagt er."]),
        (
            'Hobb: "It began in spring.\n\n"Then the river rose," he says.',
            ['hobb "It began in spring.\n\n"Then the river rose,"', "narrator he says."],
        ),
        ('Hobb: "Go.\n\nRain falls. "Now."', ['hobb "Go.', 'narrator Rain falls. "Now."']),
        ('Hobb: "Go.\nMr Ash: "No."', ['hobb "Go.', 'ash "No."']),
        ('Captain Marsh: "Sit down."\nIvo Marsh: "Now."', ['marsh "Sit down."\n"Now."']),
        ('Doctor Lisle: "Now."\nCapt. Marsh: "No."', ['lisle "Now."', 'marsh "No."']),
        ('Mrs. Ash: "No."\nAnna: "Yes."', ['narrator Mrs. Ash: "No."\nAnna: "Yes."']),
    ],
)
async def test_only_speech_is_the_speakers(tell, reply, lines):
    chunks, _ = await tell(reply)
    assert [f"{chunk.speaker} {chunk.text.strip()}" for chunk in chunks] == lines


FRAGMENTS = [
    *(
        "Hobb: ",
        "Tamsin: ",
        "Dr. Lisle",
        FIRE,
        FIRE * 2,
        "He nods. ",
        "What do you do?",
        "You can:",
    ),
    *("1. ", "2. ", "- ", "* ", "*", "\n", "\n\n", " ", '"', "‘", "’", "»", "«", "'", ".", "。"),
    *("Run", "The player ", "asks about the body in", ":"),
    *("(", ")", "OOC: ", "<", ">", "#", "ale"),
]


async def read(pieces, truncated):
    reader = ReplyReader(INN, (), ContentScreen(Content(), None), 600, at_once=False, triggers=OPEN)
    for piece in (*map(ReplyPiece, pieces), ReplyPiece("", truncated)):
        await reader.read(piece)
    try:
        return (await reader.finish())[1]
    except ModelError:
        return None


@pytest.mark.slow
@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join),
    st.lists(st.integers(0, 200)),
    st.booleans(),
)
async def test_the_prose_is_the_same_however_the_reply_is_split(reply, cuts, truncated):
    pieces = [reply[a:b] for a, b in pairwise([0, *sorted(cuts), None])]
    whole = await read([reply], truncated)
    assert await read(pieces, truncated) == await read(reply, truncated) == whole
