"""The providers that a spec can name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Provider:
    label: str
    key_variables: tuple[str, ...] = ()
    """Empty when no key is needed, or when the SDK finds its own credentials."""
    url: str | None = None
    """None leaves the address to pydantic-ai."""
    url_variable: str | None = None
    sdk: str | None = None
    """The module to import, for an SDK that Moot does not install."""
    extra: str | None = None
    """The extra of pydantic-ai-slim that installs `sdk`."""


_OPENAI = Provider("OpenAI", ("OPENAI_API_KEY",), "https://api.openai.com/v1", "OPENAI_BASE_URL")

PROVIDERS = {
    "openrouter": Provider(
        "OpenRouter", ("OPENROUTER_API_KEY",), "https://openrouter.ai/api/v1", "OPENROUTER_BASE_URL"
    ),
    "openai": _OPENAI,
    "openai-responses": _OPENAI,
    "anthropic": Provider(
        "Anthropic", ("ANTHROPIC_API_KEY",), "https://api.anthropic.com", "ANTHROPIC_BASE_URL"
    ),
    "google": Provider(
        "Google",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
    ),
    "ollama": Provider("Ollama", (), "http://127.0.0.1:11434/v1", "OLLAMA_BASE_URL"),
    "alibaba": Provider("Alibaba Cloud", ("ALIBABA_API_KEY", "DASHSCOPE_API_KEY")),
    "azure": Provider("Azure", ("AZURE_OPENAI_API_KEY",)),
    "bedrock": Provider("Amazon Bedrock", sdk="boto3", extra="bedrock"),
    "cerebras": Provider("Cerebras", ("CEREBRAS_API_KEY",)),
    "cohere": Provider("Cohere", ("CO_API_KEY",), sdk="cohere", extra="cohere"),
    "crusoe": Provider("Crusoe", ("CRUSOE_API_KEY",)),
    "deepseek": Provider("DeepSeek", ("DEEPSEEK_API_KEY",)),
    "fireworks": Provider("Fireworks", ("FIREWORKS_API_KEY",)),
    "google-cloud": Provider("Google Cloud"),
    "groq": Provider("Groq", ("GROQ_API_KEY",), sdk="groq", extra="groq"),
    "heroku": Provider("Heroku", ("HEROKU_INFERENCE_KEY",)),
    "meta": Provider("Meta", ("META_API_KEY",)),
    "mistral": Provider("Mistral", ("MISTRAL_API_KEY",), sdk="mistralai", extra="mistral"),
    "moonshotai": Provider("Moonshot AI", ("MOONSHOTAI_API_KEY",)),
    "nebius": Provider("Nebius", ("NEBIUS_API_KEY",)),
    "ovhcloud": Provider("OVHcloud", ("OVHCLOUD_API_KEY",)),
    "sambanova": Provider("SambaNova", ("SAMBANOVA_API_KEY",)),
    "together": Provider("Together AI", ("TOGETHER_API_KEY",)),
    "vercel": Provider("Vercel", ("VERCEL_AI_GATEWAY_API_KEY", "VERCEL_OIDC_TOKEN")),
    "xai": Provider("xAI", ("XAI_API_KEY",), sdk="xai_sdk", extra="xai"),
    "zai": Provider("Z.AI", ("ZAI_API_KEY",)),
}
