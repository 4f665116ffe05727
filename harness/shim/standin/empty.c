/*
 * The stand-in's front has no code. It bears memkind's soname and depends first on the shim, then
 * on the real memkind or else on kinds/. Whoever opens it by that name finds the shim's wrappers,
 * and behind them every other routine and variable of that library, copy relocations included.
 */
typedef int translation_unit_is_not_empty;
