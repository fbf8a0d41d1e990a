import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from figma_tools.vision import family_of, plain_name

READ_IMAGES = """
    gemma4:12b google/gemma-4-12b Gemma-4-12B-it-GGUF mlx-community/Gemma-4-12B-4bit gemma4 gemma4:e4b GEMMA_4_12B
    hf.co/unsloth/gemma-4-26B-A4B-it-GGUF:Q4_K_M google_gemma-4-12b-it-Q8_0.gguf
    C:\\models\\gemma-4-12b-it-Q4_K_M.gguf
    muse-glimmer:30b meta-models/Muse-Glimmer-30B qwen2.5vl:7b qwen3-vl:8b Qwen/Qwen2.5-VL-7B-Instruct qwen-vl-max
    Qwen_Qwen3-VL-8B-GGUF llama4:scout meta-llama/Llama-4-Maverick-17B-128E-Instruct
    us.meta.llama4-scout-17b-instruct-v1:0
    llava:13b llava-v1.6-mistral-7b minicpm-v:8b openbmb/MiniCPM-V-2_6 minicpm-v4.5 moondream vikhyatk/moondream2
    claude-sonnet-4-5 claude-3-5-sonnet-20241022 us.anthropic.claude-opus-4-1-20250805-v1:0 claude-opus-4@20250514
    gpt-4o gpt-4o-mini gpt-4.1 gpt-5 gpt-5.2-codex openai/gpt-5-mini o3 o4-mini codex-mini-latest
    gemini-2.5-pro models/gemini-3-flash-preview gemini-flash-latest
    pixtral-large-latest mistral-medium-latest mistral-small-2506 mistral-small3.2:24b mistral-large-2512
""".split()  # noqa: SIM905
TEXT_ONLY = """
    gemma3:1b gemma3:4b gemma-3-4b-it gemma:4b gemma-4b gemma-4bit gemma-2-9b-4bit gemma40 gemma-4.5-1b codegemma
    llama3.1:8b Llama-3.2-3B-4bit llama-4b llama-4-bit tinyllama-4 qwen3:4b qwen2.5-coder:32b minicpm3-4b muse
    llava-org/text-model Qwen3-8B-Claude-4.5-Distill claude-2.1 claude-instant-1.2 gpt-4 gpt-4-0613 gpt-3.5-turbo
    gpt-oss:20b gpt-4o-audio-preview o1-mini o3-mini gemini-embedding-001 gemini-1.0-pro mistral:7b mistral-large-2411
    mistral-small-2409 mistral-small:24b mistral-small:latest mistral-large mistral-large:123b
    codestral-latest deepseek-r1
""".split()  # noqa: SIM905


@pytest.mark.parametrize("model", READ_IMAGES)
def test_a_family_is_known_under_any_organisation_size_and_build(model):
    assert family_of(model)


@pytest.mark.parametrize("model", TEXT_ONLY)
def test_another_version_or_a_likeness_of_name_is_not(model):
    assert family_of(model) is None


def test_hosts_spellings_of_one_model_have_one_name():
    assert plain_name("gemma3:latest") == "gemma-3"
    spellings = ["gemma3:12b", "google/gemma-3-12b-it", " mlx-community/Gemma-3-12B-it-4bit "]
    assert {plain_name(model, sized=True) for model in spellings} == {"gemma-3-12b"}
    assert {plain_name(model) for model in spellings} == {"gemma-3"}


@settings(derandomize=True, max_examples=200, deadline=None)
@given(organisation=st.text(max_size=20), model=st.text(st.characters(exclude_characters="/"), max_size=40))
def test_an_organisation_changes_no_name(organisation, model):
    assert plain_name(f"{organisation}/x{model}") == plain_name(f"x{model}")
