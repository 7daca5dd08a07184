"""The definition of each built-in drop reason, and the setting that controls it."""

from typing import NamedTuple


class Reason(NamedTuple):
    definition: str
    #: A key of params.yaml, or "" if no setting affects the reason.
    setting: str = ""


_QUALITY = "filter.min_quality"
_REASONS_BY_STAGE = {
    "extract": {
        "boilerplate": Reason("A book's header, footer or licence"),
        "production_note": Reason("A note or credit by a book's transcriber"),
        "illustration": Reason("The tag and caption of a picture", "sources.NAME.captions"),
        "page_tag": Reason("A page number"),
        "line_number": Reason("A line number in the margin"),
        "empty": Reason("A file or record with no text"),
        "too_large": Reason("A book or page above the reader's size limit"),
        "not_text": Reason("Binary data"),
        "namespace": Reason("A wiki page in another namespace", "sources.NAME.namespaces"),
        "redirect": Reason("A wiki redirect"),
        "no_text": Reason("A wiki page whose text the dump lacks"),
        "not_wikitext": Reason("A wiki page of another content model, such as JSON"),
        "superseded": Reason(
            "A wiki page that the input has again, at the same or a later revision"
        ),
        "no_prose": Reason("A wiki page with no prose after rendering"),
        "incomplete_sentence": Reason(
            "A sentence with a gap where a template gave no text", "sources.NAME.templates"
        ),
        "http_status": Reason("A response with a status other than 200"),
        "content_type": Reason("A response that is neither HTML nor plain text"),
        "no_main_text": Reason("A page in which no main text was found", "sources.NAME.extractor"),
    },
    "filter": {
        "not_text": Reason("Too few letters, or damaged characters", "filter.min_letter_share"),
        "too_short": Reason("A document below the minimum size", "filter.min_document_bytes"),
        "other_language": Reason("Text that is not in a target language", "filter.languages"),
        "blocked_url": Reason("A page whose URL is on the blocklist", "filter.url_blocklist"),
        "quality_list": Reason("Low quality: short unpunctuated lines, as in a menu", _QUALITY),
        "quality_no_sentences": Reason("Low quality: keywords or truncated paragraphs", _QUALITY),
        "quality_repetition": Reason("Low quality: repeated words and phrases", _QUALITY),
        "quality_catalog": Reason("Low quality: titles and numbers, as in a listing", _QUALITY),
        "quality_garbled": Reason("Low quality: joined words or random letters", _QUALITY),
    },
    "dedup": {
        "exact_copy": Reason("A document with the same bytes as another"),
        "near_copy": Reason("The duplicate text of a near copy", "dedup.near_copy_share"),
        "repeated_passage": Reason("A passage that is kept elsewhere", "dedup.min_passage_bytes"),
        "same_book": Reason("Another file of a book that is kept"),
    },
    "decontaminate": {
        "contaminated": Reason("A paragraph that a test set has", "decontaminate.ngram_letters"),
    },
    "split": {
        "in_validation": Reason("Training text that repeats a validation passage"),
        "in_training": Reason("Validation text that recurs throughout the training text"),
    },
}


def get_reason(stage: str, name: str) -> Reason:
    """Return the definition of the drop reason `name`. An unknown one comes from a plugin."""
    setting = f"filter.extra.{name}" if stage == "filter" else ""
    return _REASONS_BY_STAGE[stage].get(name, Reason("Dropped by a plugin", setting))
