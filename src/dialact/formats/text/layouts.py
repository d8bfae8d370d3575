"""The layouts of text: how each shows who spoke, when and what, and what in it is not speech."""

from typing import NamedTuple

from dialact.formats.text import chats, openings, transcribers
from dialact.formats.text.dates import DATE, DATED, HALF, HOUR, WHEN
from dialact.formats.text.names import PARTICLES
from dialact.formats.text.openings import Finder, is_person, matching
from dialact.formats.text.prefixes import CLOCK, named_lines


class Layout(NamedTuple):
    """Lines that open no turn go on with the last one. The strings are regular expressions."""

    name: str
    find: Finder
    weight: int = 1  # what each opening counts for: more where none could come about by chance
    least: int = 2  # openings
    share: float = 0  # of all lines, the least that must be openings
    needs: str = ""  # somewhere in the text
    certain: bool = False  # what it needs is in no other text
    head: str = ""  # from the start of the text, all that stands above the first turn
    aside: str = ""  # lines that open no turn and are not speech
    unsaid: str = ""  # messages that stand for something else, such as a picture
    # The first and the last line of what is not speech. The next opening ends it in any case.
    blocks: tuple[tuple[str, str], ...] = ()
    marks: str = ""  # mark-up among the words
    chat: bool = False  # no segment runs from one message into the next
    headed: bool = False  # the words stand below the opening
    rough_starts: bool = False  # only the ends of turns are given
    paged: bool = False  # its pages have headers and footers, outside the numbered lines


_WHO = r"(?P<speaker>(?!\*\*\*)(?:[^:\"\u201c]|\"[^:\"]{0,30}\"){1,60}?)"
_SAYS = r"\s?:(?:\s+(?P<text>.*))?"
_NAME = rf"(?:(?:[^\sa-z]\S*|{'|'.join(PARTICLES)}) ){{1,8}}"
_TOP = r"(?:.*\n){0,40}?"
_STAMP = r"\[\d{1,2}:\d\d:\d\d(?:[.,]\d{1,3})?\]"
_GAP = r"(?:\s{2,40}|\t)"

_WHATSAPP_UNSAID = (
    r"<[^<>]{1,30} (?:omitted|ausgeschlossen|omis|omitido|weggelaten)>|<attached: .*>"
    r"|\u200f?<[^<>\x00-\u036f][^<>]{1,200}>"  # any of these in another script
    r"|\u200f?\u062a\u0645 \u062d\u0630\u0641 \u0647\u0630\u0647 \S+"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted|.{1,80} \(file attached\)"
    r"|(?:This message was deleted|You deleted this message)\.?|Missed (?:voice|video) call"
    r"|.{1,200}\u200edocument omitted|location: https://maps\.google\.com/\S*|null"
)
_WHATSAPP_MARKS = (
    r"\u200e?<This message was edited>|\u200e<attached: [^<>]{1,200}>|\u200e\w{1,20} omitted"
    r"|[\u2068\u2069]"
)
# A notice starts with a mark of direction. From right to left, typed words may do so too, so the
# Arabic and Persian ones are known by their words for "omitted", "deleted" and "encrypted".
_WHATSAPP_NOTICE = (
    r"\u200e.*|\u200f.{0,60}(?:\u0627\u0633\u062a\u0628\u0639\u0627\u062f|\u062d\u0630\u0641"
    r"|\u0645\u0634\u0641\u0631|\u0631\u0645\u0632[\u06af\u0646]).*"
)
_WHATSAPP_BLOCKS = (("POLL:", ""),)
_ZOOM_BLOCKS = (
    (r"(?:Reacted to|Removed an? .{1,20} reaction from) [\"\u201c].*", ""),
    (r"Replying to [\"\u201c][^\"\u201d]*", r".*[\"\u201d]:?"),
)
_ZOOM_UNSAID = r"Replying to [\"\u201c].*[\"\u201d]:?"
_SIGNAL_MARKS = (  # reactions, stickers and attachments
    r"^\(- [^\n]{1,2000}? -\)|^\(\( .{1,40}? \)\)|!?\[[^\[\]]{0,260}\]\(\.\.?/\S{1,400}\)"
)
_RECORDED = (
    r"\((?i:whereupon|thereupon|(?:\S+ ){0,2}exhibits?|(?:a )?(?:\w+ )?recess|discussion"
    r"|off the record|(?:the )?(?:deposition|proceedings|witness|record) )"
)
WORD_HEAD = r"\s*Audio file\s*\n.*\n\s*Transcript[^\S\n]*\n"

_DESCRIPT_TITLE = rf"(?!\[).*\n===\n(?=\n(?:.*\n){{0,5}}(?:.{{1,60}}: )?{_STAMP})"

TYPED = Layout(
    "Name: text",
    named_lines,
    aside=r"(?i:part|section|chapter) \d+:[^.?!]{0,60}",
    least=1,
    head=_DESCRIPT_TITLE,
    marks=_STAMP,
)

# Of those that explain a text equally well, the first is chosen.
LAYOUTS = (
    Layout(
        "aTrain",
        transcribers.atrain,
        needs=transcribers.ATRAIN_SIGN,
        certain=True,
        head=transcribers.ATRAIN_HEAD,
    ),
    Layout(
        "noScribe",
        transcribers.noscribe,
        needs=transcribers.NOSCRIBE_SIGN,
        certain=True,
        head=transcribers.NOSCRIBE_HEAD,
    ),
    Layout(
        "LINE",
        chats.line_app,
        needs=chats.LINE_SIGN,
        certain=True,
        head=chats.LINE_HEAD,
        unsaid=r"\[[^\[\]]{1,30}\]|\u260e.*|.{1,60} unsent a message\.?"
        r"|\[(?:Location|File|Album|Notes?|Contact|\u4f4d\u7f6e\w{0,2}|\u30d5\u30a1\u30a4\u30eb"
        r"|\u30a2\u30eb\u30d0\u30e0|\u30ce\u30fc\u30c8)\].*"
        r"|.{0,60}\u9001\u4fe1\u3092\u53d6\u308a\u6d88\u3057\u307e\u3057\u305f",
        chat=True,
    ),
    Layout(
        "imessage-exporter",
        chats.imessage,
        weight=4,
        needs=chats.IMESSAGE_SIGN,
        aside=rf"{chats.IMESSAGE_TIME} .*",
        unsaid=r"This message (?:responded to an earlier message\.|was deleted from the \w+!)"
        r"|.{1,60} unsent this message part.*!|Attachment missing!|Unable to format .*"
        r"|(?:Started sharing|Stopped sharing|Shared) location!|.{0,20}Sticker from .{1,80}: .*"
        r"|Sent with (?:Confetti|Echo|Fireworks|Balloons|Heart|Lasers|Shooting Star|Sparkles"
        r"|Spotlight|Slam|Loud|Gentle|Invisible Ink)|(?:~?/|[A-Z]:\\|attachments[/\\]).*[/\\].+"
        r"|[\w-]+\.(?i:heic|jpe?g|png|gif|mov|mp4|caf|pdf|vcf|pluginPayloadAttachment)",
        blocks=((r"SharePlay Message|Digital Touch Message.*|Apple \w+ transaction: .*", ""),),
        marks=r"^Transcription: |[\ufffc\ufffd]",
        chat=True,
    ),
    Layout(
        "Copied from Telegram",
        chats.by_message(
            matching(
                rf"(?P<speaker>.{{1,130}}), \[(?P<time>[^\[\]]{{5,40}}?\D{HOUR}[^\[\]]{{0,12}})\]:?"
            ),
            chats.telegram,
        ),
        weight=4,
        chat=True,
    ),
    Layout(
        "Copied from newer Telegram",
        chats.by_message(
            matching(
                rf"\[(?P<time>{DATED})\] {_WHO}(?: in reply to (?P<reply_to>[^:]{{1,130}}))?{_SAYS}"
            ),
            chats.telegram,
        ),
        weight=4,
        needs=r"\] .{1,60} in reply to [^:\n]{1,130}:|(?:^|: )\[ .{1,200} \]$",
        chat=True,
    ),
    Layout(
        "Signal",
        chats.by_message(
            matching(rf"\[(?P<time>\d{{4}}-\d\d-\d\d,? \d\d:\d\d(?::\d\d)?)\] {_WHO}{_SAYS}"),
            chats.signal,
        ),
        weight=4,
        needs=r"\A(?![\s\S]*(?:: \u200e|<attached: | omitted>?$))",  # as WhatsApp has, in Sweden
        unsaid=r"(?:Incoming|Outgoing|Missed) (?:\w+ )?call(?: \(.*\))?"
        rf"|[*_(]*This message was deleted[.*_)]*|(?:(?:{_SIGNAL_MARKS})\s*)+",
        marks=_SIGNAL_MARKS,
        chat=True,
    ),
    Layout(
        "WhatsApp on Android",
        matching(rf"(?P<time>{DATED})(?: [-\u2013]|:) {_WHO}{_SAYS}"),
        weight=4,
        aside=rf"{DATED}(?: [-\u2013]|:) .*",
        blocks=_WHATSAPP_BLOCKS,
        unsaid=_WHATSAPP_UNSAID,
        marks=_WHATSAPP_MARKS,
        chat=True,
    ),
    Layout(
        "WhatsApp on iOS",
        matching(rf"\[(?P<time>{DATED})\] {_WHO}{_SAYS}"),
        weight=4,
        aside=rf"\[{DATED}\] .*",
        blocks=_WHATSAPP_BLOCKS,
        unsaid=f"{_WHATSAPP_NOTICE}|{_WHATSAPP_UNSAID}",
        marks=_WHATSAPP_MARKS,
        chat=True,
    ),
    Layout(
        "Zendesk chat",
        matching(rf"\((?P<time>{WHEN}|{HOUR})\) {_WHO}(?<! uploaded){_SAYS}"),
        weight=4,
        needs=rf"^\((?:{WHEN}\)|{HOUR}\) \*\*\*)",
        aside=rf"\((?:{WHEN}|{HOUR})\) .*|Chat started\b.*|={{5,}}",
        blocks=((rf"\((?:{WHEN}|{HOUR})\) .* uploaded:.*", ""),),
        chat=True,
    ),
    Layout(
        "Zoom chat",
        matching(
            rf"(?:(?P<date>{DATE}) )?(?P<start>{CLOCK})\s+From\s+(?P<speaker>[^:]{{1,80}}?)"
            r"(?:\s{1,4}[Tt]o\s{1,4}(?P<to>[^:]{1,100}?))?\s{0,4}:\s*(?P<text>.*)"
        ),
        weight=4,
        unsaid=_ZOOM_UNSAID,
        blocks=_ZOOM_BLOCKS,
        chat=True,
    ),
    Layout(
        "Zoom recording's chat",
        matching(r"(?P<start>\d\d:\d\d:\d\d) ?\t(?P<speaker>[^:\t]{1,80}): ?(?:\t(?P<text>.*))?"),
        weight=3,
        unsaid=_ZOOM_UNSAID,
        blocks=_ZOOM_BLOCKS,
        chat=True,
    ),
    Layout(
        "IRC",
        matching(
            rf"(?:\S{{1,40}} (?={DATE}))?(?:(?P<date>{DATE}) )?\[?(?P<time>{WHEN}|{HOUR})\]?\s+"
            r"<[ @+]?(?P<speaker>[^\s<>]{1,40})>(?:\s+(?P<text>.*))?"
        ),
        weight=4,
        aside=rf"(?:\S{{1,40}} )?(?:{DATE} )?(?:\[?{HOUR}\]?\s+(?:\*|-!-|===)|===).*",
        chat=True,
    ),
    Layout(
        "Time of day, then Name: text",
        matching(rf"[\[(]?(?P<time>{WHEN})[\])]?(?:\s+[-\u2013|])?\s+{_WHO}{_SAYS}"),
        weight=3,
        aside=rf"[\[(]{WHEN}[\])] .*",
        chat=True,
    ),
    Layout(
        "Name (time of day): text",
        matching(rf"{_WHO}\s[\[(]?(?P<time>{WHEN})[\])]?{_SAYS}", is_person),
        weight=3,
        chat=True,
    ),
    Layout(
        "Time of day and name above the text",
        matching(rf"\[(?P<time>{WHEN})\] (?P<speaker>[^:]{{1,60}}?)(?: \(pinned\))?"),
        weight=2,
        head=r"={20,}\nGuild: .*\n(?:.*\n){1,20}?={20,}\n",
        aside=r"={60,}|Exported [\d,.]+ message\(s\)",
        blocks=((r"\{(?:Attachments|Reactions|Embed|Stickers)\}", ""),),
        chat=True,
    ),
    Layout(
        "Copied from Discord",
        matching(
            r"(?P<speaker>[^:]{1,60}?) \u2014 "
            rf"(?P<time>(?:Today|Yesterday) at {HOUR}(?:{HALF})?|{WHEN})"
        ),
        weight=2,
        chat=True,
    ),
    Layout(
        "Copied from Slack",
        openings.stacked(rf"\[?({HOUR}{HALF})\]?"),
        share=0.05,
        aside=r"\d\d?:\d\d|\d+ repl(?:y|ies)",
        chat=True,
    ),
    Layout(
        "Name and time of day above the text",
        matching(rf"(?P<speaker>[^:]{{1,60}}?)\s{{1,8}}\[?(?P<time>{WHEN})\]?", is_person),
        share=0.1,
        chat=True,
    ),
    Layout(
        "Rev AI",
        matching(rf"(?P<speaker>[^:\t]{{1,60}}?){_GAP}(?P<start>{CLOCK}){_GAP}(?P<text>.+)"),
        weight=3,
    ),
    Layout(
        "Speechmatics",
        matching(r"(?:SPEAKER|CHANNEL): (?P<speaker>\S{1,40}|Channel \d+)"),
        weight=2,
        share=0.05,
        headed=True,
    ),
    Layout(
        "whisper.cpp",
        matching(
            rf"(?:\[(?P<start>{CLOCK}) --> (?P<end>{CLOCK})\]\s*)?"
            r"\((?P<speaker>speaker [\d?]+)\)\s*(?P<text>.*)"
        ),
        weight=3,
    ),
    Layout(
        "Word's Transcribe",
        matching(rf"(?P<start>{CLOCK})(?:\s+(?P<speaker>.{{1,60}}))?", is_person),
        weight=3,
        least=1,
        needs=rf"\A{WORD_HEAD}",
        head=WORD_HEAD,
        headed=True,
    ),
    Layout(
        "Word's Transcribe without times",
        openings.names_alone,
        least=1,
        needs=rf"\A{WORD_HEAD}",
        head=WORD_HEAD,
        headed=True,
    ),
    Layout("Older Teams", openings.spans, weight=3, least=1, needs=r"\A\s*[\d:.]+ ?-->"),
    Layout(
        "Teams or Otter",
        openings.headings,
        least=1,
        aside=rf"(?!I ){_NAME}(?:(?:started|stopped) transcription|(?:joined|left) the meeting)"
        r"|Transcribed by https://otter\.ai",
        head=rf"{_TOP}SPEAKERS\n(?!.*\d:\d\d).*\n",
        headed=True,
    ),
    Layout(
        "Google Meet",
        openings.without_markdown,
        least=1,
        needs=r"^[#* ]{0,4}(?:(?:Transcription|Meeting) ended after \d|This editable transcript )"
        rf"|[-\u2013] Transcript\s*\n(?:{CLOCK}|Attendees)\s*$",
        head=rf"(?:.*\n){{0,300}}?.* \\?[-\u2013] Transcript\**[^\S\n]*\n"
        rf"(?:\s*Attendees\s*\n.*\n\s*Transcript[^\S\n]*\n|(?=[\s#*]*{CLOCK}.{{0,20}}\n))",
        aside=r"[#* ]*(?:(?:Transcription|Meeting) ended after \d|This editable transcript was ).*"
        r"|(?:People can|You should) .{0,80}(?:was created|Gemini's notes).*",
    ),
    Layout(
        "f4", openings.stamped_after, least=1, needs=r"#\d+:\d\d:\d\d[-.,]\d+#", rough_starts=True
    ),
    Layout(
        "Descript or other Markdown",
        named_lines,
        least=1,
        needs=rf"^(?:\[{CLOCK}\] ?)?\*\*[^*\n]{{1,70}}(?::\*\*|\*\*:)",
        aside=r"#{1,6} .*|[-*_=]{3,}",
        marks=rf"\[{CLOCK}\]",
    ),
    Layout(
        "Court or deposition",
        openings.examination,
        needs=r"^[^\S\n]*Q(?:\.|(?=(?:.*\n){1,30}[^\S\n]*A\s))\s++(?![a-z&:]|[\w'-]+:)",
        aside=r"(?:EXAMINATION )?BY [A-Z][^a-z]{1,60}:|[A-Z -]{0,30}EXAMINATION(?: \(.*\))?"
        rf"|(?:Page|PAGE) \d+|{_RECORDED}.*\)\.?",
        blocks=((rf"{_RECORDED}[^)]*", r".*\)\.?"),),
        marks=r"^\((?:BY|By) (?i:mr|ms|mrs|dr)\b[^()]{1,40}\):?|^BY (?:MR|MS|MRS|DR)\b[^:]{1,40}:",
        paged=True,
    ),
    TYPED,
    Layout(
        "[Name] text",
        matching(
            rf"(?:\[?(?P<start>{CLOCK})\]?\s*)?[\[{{](?! ?\d+\.\d)"
            r"(?P<speaker>[^\[\]{}:]{1,40})[\]}]"
            r"(?(start)|(?:\s+\[?(?=00:|\S{8,9}\s+[^\sa-z])"  # not `10:30:00 is late`
            r"(?P<later_start>\d\d:\d\d:\d\d)\]?(?=\s))?)"
            r"\s*(?P<text>.*)",
            is_person,
        ),
        share=0.05,
        marks=_STAMP,
    ),
    Layout(
        "Time and name above the text",
        matching(rf"\[?(?P<start>{CLOCK})\]?\s+(?P<speaker>[^:]{{1,60}})", is_person),
        share=0.1,
        headed=True,
    ),
    Layout(
        "Speaker 1 above the text",
        matching(r"(?P<speaker>(?:Speaker|SPEAKER)[ _](?:\d{1,3}|[A-Z]))"),
        headed=True,
    ),
    Layout(
        "Name|text|act",
        matching(
            r'(")?(?P<speaker>[^|:"]{1,40})(?(1)")\| ?(?(1)")(?P<text>[^|]*?)(?(1)")'
            r'(?:\| ?(?(1)")(?P<act>[^|\s]{0,40}?)(?(1)") ?(?:\|(?P<act_details>\S{0,80}))?)?'
        ),
        weight=2,
        share=0.6,
        aside=r"[-|\s]+",
    ),
    Layout(
        "Name, tab, text",
        matching(
            r'(")?(?P<speaker>[^\t:"]{1,40})(?(1)")\t+(?(1)")(?P<text>[^\t]+)(?(1)")', is_person
        ),
        share=0.6,
    ),
)
