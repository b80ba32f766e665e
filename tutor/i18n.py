"""Translation. Text is translated where it is used, never at import, so the language can change."""

import gettext
import locale
import os

from tutor.resources import ASSETS

LANGUAGES = {"en": "English", "ru": "Русский", "uk": "Українська"}

_language = "en"
_catalogue = gettext.NullTranslations()


def set_language(code: str) -> None:
    global _language, _catalogue
    _language = code if code in LANGUAGES else "en"
    _catalogue = gettext.translation("tutor", ASSETS / "locale", [_language], fallback=True)


def system_language() -> str:
    named = [os.environ.get(key) for key in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")]
    return next(filter(None, [*named, locale.setlocale(locale.LC_CTYPE)]), "en")[:2].lower()


def language() -> str:
    return _language


def _(message: str) -> str:
    return _catalogue.gettext(message) if message else ""


def pgettext(context: str, message: str) -> str:
    """For an English word with two meanings, such as a button's “Check” and a heading's."""
    return _catalogue.pgettext(context, message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark text in a table for extraction; `_` translates it later."""
    return message


def lesson_text(text: str) -> str:
    """A built-in lesson's words in the current language. Anybody else's come back as written."""
    return pgettext("lesson", text)
