"""Python's names as Lean's. Whatever a user calls something, it stays a name."""

_KEYWORDS = """
    Prop Sort StateRefT Type abbrev add_decl_doc assert_not_exists assert_not_imported at attribute axiom
    bif binder_predicate break builtin_cbv_simproc builtin_cbv_simproc_decl builtin_dsimproc
    builtin_dsimproc_decl builtin_grind_propagator builtin_initialize builtin_simproc builtin_simproc_decl
    by by_elab calc catch cbv_eval cbv_simproc cbv_simproc_decl class coinductive coinductive_fixpoint
    continue dbg_trace declare_bitwise_int_theorems declare_bitwise_uint_theorems
    declare_command_config_elab declare_command_config_elab_legacy declare_config_elab
    declare_config_elab_legacy declare_core_config_elab declare_eval_bin declare_eval_bin_bitwise
    declare_eval_bin_bool_pred declare_int_theorems declare_simp_like_tactic declare_sint_simprocs
    declare_syntax_cat declare_term_config_elab declare_uint_simprocs declare_uint_theorems decreasing_by
    def def_eval_config_item deprecated_module deprecated_syntax deriving do docs_to_verso dsimproc
    dsimproc_decl elab elab_rules elab_stx_quot else end eval_prec eval_prio example exists export extends
    finally for forall from fun generalizing grind_annotated grind_pattern grind_propagator have haveI
    hiding idbg if import in include include_str inductive inductive_fixpoint inferInstanceAs infix infixl
    infixr init_grind_norm init_quot initialize instance leading_parser let letI let_delayed let_expr
    let_fun let_tmp local logNamedError logNamedErrorAt logNamedWarning logNamedWarningAt macro macro_rules
    match match_expr matches max_prec meta mod_cast mut mutual namespace nat_lit no_index nofun nomatch
    noncomputable nonrec norm_cast_add_elim notation omit opaque open partial partial_fixpoint postfix
    prefix private protected public recommended_spelling register_builtin_option register_error_explanation
    register_grind_attr register_label_attr register_linter_set register_option register_parser_alias
    register_simp_attr register_sym_dsimp register_sym_simp register_sym_simp_attr register_tactic_tag
    renaming repeat reprove return run_cmd run_elab run_meta scoped seal section set_library_suggestions
    set_option show show_panel_widgets show_term show_term_elab simproc simproc_decl sorry structure
    suffices syntax tactic_alt tactic_extension tactic_name tactic_tag termination_by test_extern then
    theorem throwError throwErrorAt throwNamedError throwNamedErrorAt trailing_parser try unif_hint universe
    unless unlock_limits unsafe unseal until using variable where while with with_annotate_term
    with_weak_namespace without_expected_type
"""
"""Each word in the table of tokens of the pinned version."""
_IN_USE = """
    Bool Empty Function Int List Nat Option Py Unit _root_ decide default false isFalse isTrue max min
    none pure rfl some this true
"""
_TAKEN = frozenset((_KEYWORDS + _IN_USE).split()) | {"_"}


def lean_name(name: str, version: int = 1) -> str:
    """No name of Python's has a prime, so one keeps it apart from Lean's words and from other versions."""
    name = name if name.isidentifier() else "unnamed"
    name += f"'{version}" if version > 1 else "'" * (name in _TAKEN)
    return name if name.isascii() else f"«{name}»"
