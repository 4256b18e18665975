"""Who was studied, and what was dropped, imputed or assumed."""
