"""GoldSrc and Source."""

READERS = {
    ".qc": f"{__name__}.qc:read_qc",
    ".qci": f"{__name__}.qc:read_qc",
    ".mdl": f"{__name__}.mdl:read_mdl",
    ".smd": f"{__name__}.smd:read_smd",
}
EDITABLE = (".qc", ".qci", ".mdl")
