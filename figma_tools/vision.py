"""What a model's name, and its provider's, say about pictures. No Django."""

import re
from dataclasses import dataclass

_SIZE = r"(?:[ae]|\d+x)?\d+(?:\.\d+)?[bm]"
_BUILD = r"\d+-?bits?|i?q\d(?:_\w+)?|(?:bf|fp?|int|mxfp|nvfp)\d+|gguf|mlx|awq|gptq|qat|safetensors|it|instruct"
_SIZES = re.compile(rf"(?<![a-z0-9.]){_SIZE}(?![a-z0-9])")
_BUILDS = re.compile(rf"(?<![a-z0-9])(?:{_BUILD}|(?<=:)latest)(?![a-z0-9])")
_WORDS = re.compile(rf"{_SIZES.pattern}|\d+(?:\.\d+)*|[^\W\d_]+")
# Where a host or a file name has no slash to spare, the maker is joined on: us.anthropic.claude, google_gemma.
_MAKER = re.compile(r"^(?:(?:us|eu|apac|global|anthropic|openai|google|meta|mistralai|openbmb)-|(\w+)-(?=\1-))+")


@dataclass(frozen=True)
class Family:
    name: str
    pattern: str  # for the start of a plain name


OPENAI = r"(?:chat)?gpt|o-\d|codex"
FAMILIES = (
    Family("Claude 3 and later", r"claude-(?!instant|v|[12]\b)[^-]+"),
    Family("GPT-4o, GPT-4.1, GPT-5 and later", r"(?:chat)?gpt-(?:4-o|4\.[15]|4-turbo(?!-preview)|[5-9](?:\.\d+)?)"),
    Family("OpenAI's o1, o3 and o4", r"o-[13](?!-mini|-preview)|o-4|codex-mini"),
    Family("Gemini 1.5 and later", r"gemini-(?:1\.5|[2-9](?:\.\d+)?|flash|pro)"),
    Family("Pixtral", r"pixtral"),
    Family(
        "Mistral Small 3.1, Medium 3, Large 3 and later",
        # With no version they are Ollama's older builds, which read only text. `-latest` is Mistral's hosted one.
        r"mistral-(?:small|medium|large)-(?:latest|3\.[1-9]|4|250[3-9]|251\d|2[6-9]\d\d)|mistral-(?:medium|large)-3",
    ),
    Family("Muse Glimmer", r"muse-?glimmer"),
    Family("Gemma 4", r"gemma-4"),
    Family("Qwen VL", r"qwen-(?:[\d.]+-)*vl"),
    Family("Llama 4", r"llama-4"),
    Family("LLaVA", r"llava"),
    Family("MiniCPM-V", r"minicpm-?v"),
    Family("Moondream", r"moondream"),
)
_TEXT_ONLY_BUILDS = {"audio", "embedding", "realtime", "search", "spark", "transcribe", "tts"}


def plain_name(model: str, *, sized: bool = False) -> str:
    """Its words and version, without the organisation, quantisation, file format or, unless `sized`, size."""
    name = _BUILDS.sub(" ", model.strip().replace("\\", "/").rstrip("/").rpartition("/")[2].lower())
    return _MAKER.sub("", "-".join(_WORDS.findall(name if sized else _SIZES.sub(" ", name))))


def family_of(model: str) -> Family | None:
    """The model's family, if every member of it reads images."""
    name = plain_name(model)
    if _TEXT_ONLY_BUILDS.intersection(name.split("-")):
        return None
    return next((family for family in FAMILIES if re.match(f"(?:{family.pattern})(?:-|$)", name)), None)


def route_takes_images(provider: str, model: str) -> bool:
    """Azure's does for OpenAI's models only. The other known routes do, and an unknown one is judged by its model."""
    return "azure" not in provider or "openai" in provider or bool(re.match(OPENAI, plain_name(model)))
