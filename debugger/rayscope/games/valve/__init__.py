"""GoldSrc and Source."""
