"""The names of this area."""

from ...bridges.registry import Alias, Listing

_READERS = ("docx", "lxml", "openpyxl", "pptx", "pypdfium2", "xlrd")
_MODULES = (*_READERS, "onnx", "onnxruntime", "snowballstemmer", "tokenizers")

CATALOGUE: list[Listing | Alias] = [
    *(
        Listing(
            name,
            f"{__package__}.tools:make_{name}",
            extra="documents",
            modules=_MODULES,
            checked="real",
            exposure="private",
        )
        for name in ("documents", "find_document")
    ),
    *(Alias(name, "documents") for name in ("retrieval", "doc_parser", "hybrid_search", "vector_search")),
    Alias("keyword_search", "documents", {"embedding_model": None}),
    Alias("simple_doc_parser", "find_document"),
]
