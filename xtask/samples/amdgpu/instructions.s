; One line for each row of the table of instructions. llvm-mc must give the same bytes.
start:
	s_add_u32 s17, -3, s55
	s_sub_u32 s19, s32, s54
	s_add_i32 s16, s36, s51
	s_sub_i32 s21, s32, s48
	s_addc_u32 s19, s32, s55
	s_subb_u32 s21, -3, s55
	s_absdiff_i32 s22, s33, s52
	s_lshl_b32 s22, s35, -3
	s_lshl_b64 s[16:17], s[32:33], s48
	s_lshr_b32 s22, 0x1234, s53
	s_lshr_b64 s[16:17], s[32:33], s54
	s_ashr_i32 s23, s38, s50
	s_ashr_i64 s[16:17], s[32:33], s51
	s_lshl1_add_u32 s21, s36, s48
	s_lshl2_add_u32 s18, s35, 0x1234
	s_lshl3_add_u32 s19, s38, s53
	s_lshl4_add_u32 s21, s32, s50
	s_min_i32 s17, s36, s49
	s_min_u32 s16, s36, -3
	s_max_i32 s21, -3, s52
	s_max_u32 s20, s36, s53
	s_and_b32 s20, 0x1234, s51
	s_and_b64 s[16:17], s[32:33], s[48:49]
	s_or_b32 s16, -3, s48
	s_or_b64 s[16:17], s[32:33], s[48:49]
	s_xor_b32 s23, -3, s54
	s_xor_b64 s[16:17], s[32:33], 0x1234
	s_nand_b32 s19, s36, s49
	s_nand_b64 s[16:17], s[32:33], 0x1234
	s_nor_b32 s16, s35, s55
	s_nor_b64 s[16:17], s[32:33], s[48:49]
	s_xnor_b32 s21, s38, s55
	s_xnor_b64 s[16:17], -3, s[48:49]
	s_and_not1_b32 s20, s35, s50
	s_and_not1_b64 s[16:17], s[32:33], s[48:49]
	s_or_not1_b32 s23, s35, s48
	s_or_not1_b64 s[16:17], s[32:33], -3
	s_bfe_u32 s20, 0x1234, s52
	s_bfe_i32 s23, s33, s54
	s_bfe_u64 s[16:17], s[32:33], s53
	s_bfe_i64 s[16:17], s[32:33], s51
	s_bfm_b32 s21, s33, s52
	s_bfm_b64 s[16:17], -3, s48
	s_mul_i32 s16, s38, s55
	s_mul_hi_u32 s17, 0x1234, s52
	s_mul_hi_i32 s21, s37, s48
	s_cselect_b32 s21, 0x1234, s49
	s_cselect_b64 s[16:17], s[32:33], s[48:49]
	s_mov_b32 s23, s36
	s_mov_b64 s[16:17], s[32:33]
	s_brev_b32 s17, s39
	s_brev_b64 s[16:17], -3
	s_ctz_i32_b32 s16, -3
	s_ctz_i32_b64 s20, -3
	s_clz_i32_u32 s17, -3
	s_clz_i32_u64 s17, -3
	s_cls_i32 s16, s36
	s_cls_i32_i64 s23, s[32:33]
	s_sext_i32_i8 s21, s34
	s_sext_i32_i16 s18, s37
	s_abs_i32 s20, s35
	s_bcnt0_i32_b32 s16, s35
	s_bcnt0_i32_b64 s18, s[32:33]
	s_bcnt1_i32_b32 s17, s39
	s_bcnt1_i32_b64 s23, s[32:33]
	s_not_b32 s21, s39
	s_not_b64 s[16:17], 0x1234
	s_and_saveexec_b32 s21, s34
	s_or_saveexec_b32 s20, 0x1234
	s_xor_saveexec_b32 s19, s34
	s_and_not0_saveexec_b32 s23, s35
	s_and_not1_saveexec_b32 s23, s38
	s_getpc_b64 s[16:17]
	s_setpc_b64 s[16:17]
	s_swappc_b64 s[16:17], s[32:33]
	s_cmp_eq_i32 s21, s35
	s_cmp_lg_i32 s21, s39
	s_cmp_gt_i32 s22, s36
	s_cmp_ge_i32 s16, s38
	s_cmp_lt_i32 s18, s32
	s_cmp_le_i32 -3, s33
	s_cmp_eq_u32 s17, 0x1234
	s_cmp_lg_u32 0x1234, s38
	s_cmp_gt_u32 0x1234, s39
	s_cmp_ge_u32 s22, s36
	s_cmp_lt_u32 s19, s32
	s_cmp_le_u32 -3, s34
	s_bitcmp0_b32 -3, s36
	s_bitcmp1_b32 s18, s39
	s_bitcmp0_b64 -3, s35
	s_bitcmp1_b64 s[16:17], s32
	s_cmp_eq_u64 s[16:17], s[32:33]
	s_cmp_lg_u64 s[16:17], -3
	s_movk_i32 s21, 3
	s_waitcnt_vscnt null, 3
	s_waitcnt_vmcnt null, 3
	s_waitcnt_expcnt null, 3
	s_waitcnt_lgkmcnt null, 3
	s_nop 3
	s_sethalt 3
	s_sleep 3
	s_clause 3
	s_delay_alu 3
	s_waitcnt_depctr 3
	s_waitcnt 3
	s_trap 3
	s_round_mode 3
	s_code_end
	s_branch start
	s_cbranch_scc0 start
	s_cbranch_scc1 start
	s_cbranch_vccz start
	s_cbranch_vccnz start
	s_cbranch_execz start
	s_cbranch_execnz start
	s_endpgm
	s_setprio 3
	s_sendmsg 3
	s_icache_inv
	s_barrier
	s_load_b32 s20, s[32:33], 0x40
	s_load_b64 s[16:17], s[32:33], 0x40
	s_load_b128 s[16:19], s[32:33], s48 offset:0x40
	s_load_b256 s[16:23], s[32:33], s54 offset:0x40
	s_load_b512 s[16:31], s[32:33], s55 offset:0x40
	s_gl1_inv
	s_dcache_inv
	v_cmp_lt_f16 s5, v35.l, v51.l
	v_cmp_eq_f16 vcc_lo, s37, v48.l
	v_cmp_le_f16 s5, -|v36.l|, 0x4248
	v_cmp_gt_f16 vcc_lo, 0x4248, v52.l
	v_cmp_lg_f16 vcc_lo, 0.5, v51.l
	v_cmp_ge_f16 vcc_lo, v38.l, 0.5
	v_cmp_o_f16 s5, -|v35.l|, s50
	v_cmp_u_f16 vcc_lo, v34.l, v52.l
	v_cmp_nge_f16 s5, -|v39.l|, 0x4248
	v_cmp_nlg_f16 vcc_lo, v36.l, s51
	v_cmp_ngt_f16 s5, s34, v48.l
	v_cmp_nle_f16 vcc_lo, s39, v52.l
	v_cmp_neq_f16 s5, s38, v55.l
	v_cmp_nlt_f16 s5, 0.5, -|v55.l|
	v_cmp_lt_f32 vcc_lo, v36, 0.5
	v_cmp_eq_f32 vcc_lo, v32, s48
	v_cmp_le_f32 vcc_lo, 0x40490fdb, v51
	v_cmp_gt_f32 s5, -|v34|, -|v48|
	v_cmp_lg_f32 s5, v32, v52
	v_cmp_ge_f32 s5, -|v32|, s48
	v_cmp_o_f32 vcc_lo, v33, 0x40490fdb
	v_cmp_u_f32 s5, s36, v51
	v_cmp_nge_f32 vcc_lo, v36, v51
	v_cmp_nlg_f32 s5, -|v34|, 0.5
	v_cmp_ngt_f32 vcc_lo, v32, v54
	v_cmp_nle_f32 vcc_lo, v33, v49
	v_cmp_neq_f32 s5, s35, -|v48|
	v_cmp_nlt_f32 s5, -|v39|, v49
	v_cmp_lt_f64 vcc_lo, v[39:40], v[54:55]
	v_cmp_eq_f64 vcc_lo, 0x40090000, v[52:53]
	v_cmp_le_f64 s5, s[32:33], v[54:55]
	v_cmp_gt_f64 s5, -|v[36:37]|, -|v[49:50]|
	v_cmp_lg_f64 vcc_lo, 0x40090000, v[51:52]
	v_cmp_ge_f64 s5, -|v[39:40]|, s[48:49]
	v_cmp_o_f64 vcc_lo, v[32:33], v[52:53]
	v_cmp_u_f64 vcc_lo, 0x40090000, v[54:55]
	v_cmp_nge_f64 s5, s[32:33], -|v[53:54]|
	v_cmp_nlg_f64 s5, 0.5, -|v[48:49]|
	v_cmp_ngt_f64 vcc_lo, v[37:38], v[49:50]
	v_cmp_nle_f64 s5, v[37:38], -|v[54:55]|
	v_cmp_neq_f64 vcc_lo, v[32:33], s[48:49]
	v_cmp_nlt_f64 vcc_lo, v[35:36], v[53:54]
	v_cmp_lt_i32 s5, v38, -3
	v_cmp_eq_i32 vcc_lo, v32, s51
	v_cmp_le_i32 vcc_lo, s38, v48
	v_cmp_gt_i32 vcc_lo, v33, -3
	v_cmp_ne_i32 s5, v33, v51
	v_cmp_ge_i32 vcc_lo, v32, v55
	v_cmp_lt_u32 vcc_lo, v39, v51
	v_cmp_eq_u32 s5, v35, v49
	v_cmp_le_u32 vcc_lo, -3, v54
	v_cmp_gt_u32 vcc_lo, 0x1234, v54
	v_cmp_ne_u32 s5, v35, v48
	v_cmp_ge_u32 vcc_lo, v37, v52
	v_cmp_lt_i64 vcc_lo, v[38:39], v[52:53]
	v_cmp_eq_i64 s5, 0x1234, v[50:51]
	v_cmp_le_i64 s5, 0x1234, v[48:49]
	v_cmp_gt_i64 s5, v[32:33], v[49:50]
	v_cmp_ne_i64 vcc_lo, v[37:38], v[55:56]
	v_cmp_ge_i64 vcc_lo, v[39:40], 0x1234
	v_cmp_lt_u64 s5, s[32:33], v[50:51]
	v_cmp_eq_u64 vcc_lo, v[36:37], v[52:53]
	v_cmp_le_u64 vcc_lo, 0x1234, v[55:56]
	v_cmp_gt_u64 s5, v[38:39], v[49:50]
	v_cmp_ne_u64 s5, s[32:33], v[49:50]
	v_cmp_ge_u64 s5, v[38:39], v[50:51]
	v_cmp_class_f32 vcc_lo, v32, v54
	v_cmp_class_f64 s5, -|v[33:34]|, v54
	v_cndmask_b32 v20, v34, v48, vcc_lo
	v_add_f32 v17, v33, v52
	v_sub_f32 v22, s39, v54
	v_subrev_f32 v18, v38, v52
	v_mul_f32 v19, v37, v49
	v_mul_i32_i24 v21, v36, s55
	v_mul_hi_i32_i24 v17, -3, v51
	v_mul_u32_u24 v19, 0x1234, v48
	v_mul_hi_u32_u24 v18, v36, -3
	v_min_f32 v19, v39, 0.5
	v_max_f32 v23, v32, v50
	v_min_i32 v19, -3, v53
	v_max_i32 v20, -3, v48
	v_min_u32 v19, v36, 0x1234
	v_max_u32 v20, v35, s51
	v_lshlrev_b32 v21, -3, v54
	v_lshrrev_b32 v18, s34, v48
	v_ashrrev_i32 v17, -3, v48
	v_and_b32 v22, 0x1234, v51
	v_or_b32 v16, v37, v49
	v_xor_b32 v18, v36, 0x1234
	v_xnor_b32 v23, v38, -3
	v_add_co_ci_u32 v18, s5, s49, v67, s5
	v_sub_co_ci_u32 v16, vcc_lo, -3, v68, vcc_lo
	v_subrev_co_ci_u32 v17, s5, v49, v69, s5
	v_add_nc_u32 v16, v39, v50
	v_sub_nc_u32 v19, v37, 0x1234
	v_subrev_nc_u32 v22, v38, s50
	v_fmac_f32 v16, v32, -|v50|
	v_add_f16 v17.l, v38.l, v54.l
	v_sub_f16 v22.l, v32.l, s48
	v_mul_f16 v16.l, v34.l, v53.l
	v_max_f16 v21.l, v35.l, v51.l
	v_min_f16 v18.l, s32, -|v53.l|
	v_mov_b32 v20, v32
	v_readfirstlane_b32 s21, v36
	v_cvt_i32_f64 v19, v[34:35]
	v_cvt_f64_i32 v[18:19], v39
	v_cvt_f32_i32 v17, v32
	v_cvt_f32_u32 v18, 0x1234
	v_cvt_u32_f32 v21, v39
	v_cvt_i32_f32 v19, 0x40490fdb
	v_cvt_f16_f32 v23.l, -|v34|
	v_cvt_f32_f16 v17, -|v33.l|
	v_cvt_nearest_i32_f32 v22, v36
	v_cvt_floor_i32_f32 v17, v32
	v_cvt_f32_f64 v19, v[38:39]
	v_cvt_f64_f32 v[19:20], v34
	v_cvt_f32_ubyte0 v19, s34
	v_cvt_f32_ubyte1 v19, 0x1234
	v_cvt_f32_ubyte2 v19, v33
	v_cvt_f32_ubyte3 v17, v32
	v_cvt_u32_f64 v23, s[32:33]
	v_cvt_f64_u32 v[16:17], v36
	v_trunc_f64 v[18:19], v[37:38]
	v_ceil_f64 v[22:23], v[38:39]
	v_rndne_f64 v[23:24], v[37:38]
	v_floor_f64 v[20:21], v[33:34]
	v_fract_f32 v18, 0.5
	v_trunc_f32 v23, s34
	v_ceil_f32 v17, v35
	v_rndne_f32 v19, v39
	v_floor_f32 v17, s32
	v_exp_f32 v22, v34
	v_log_f32 v19, v34
	v_rcp_f32 v22, 0x40490fdb
	v_rcp_iflag_f32 v18, 0.5
	v_rsq_f32 v20, 0.5
	v_rcp_f64 v[17:18], v[39:40]
	v_rsq_f64 v[21:22], s[32:33]
	v_sqrt_f32 v17, s38
	v_sqrt_f64 v[19:20], v[38:39]
	v_sin_f32 v19, -|v38|
	v_cos_f32 v20, v33
	v_not_b32 v22, v35
	v_bfrev_b32 v19, v36
	v_clz_i32_u32 v20, v34
	v_ctz_i32_b32 v16, v38
	v_cls_i32 v21, v33
	v_frexp_exp_i32_f64 v22, -|v[35:36]|
	v_frexp_mant_f64 v[19:20], v[38:39]
	v_fract_f64 v[21:22], v[33:34]
	v_frexp_exp_i32_f32 v16, -|v34|
	v_frexp_mant_f32 v20, v33
	v_mad_i32_i24 v22, s38, v52, v69
	v_mad_u32_u24 v23, s36, v53, v68
	v_bfe_u32 v21, 0x1234, v48, v65
	v_bfe_i32 v17, v37, v48, v65
	v_bfi_b32 v23, -3, v48, v69
	v_fma_f32 v18, v38, 0.5, v69
	v_fma_f64 v[21:22], s[32:33], v[51:52], v[68:69]
	v_alignbit_b32 v20, v33, s50, v68
	v_alignbyte_b32 v20, -3, v55, v68
	v_min3_f32 v19, v33, v53, v66
	v_min3_i32 v16, s37, v50, v64
	v_min3_u32 v22, s35, v50, v65
	v_max3_f32 v16, 0x40490fdb, v53, v64
	v_max3_i32 v18, -3, v48, v65
	v_max3_u32 v19, -3, v55, v69
	v_med3_f32 v19, v35, v52, -|v70|
	v_med3_i32 v23, s33, v54, v69
	v_med3_u32 v19, v39, v55, v71
	v_div_fixup_f32 v20, v36, v54, v68
	v_div_fixup_f64 v[16:17], -|v[39:40]|, -|v[51:52]|, v[67:68]
	v_div_fmas_f32 v18, 0x40490fdb, v49, v64
	v_div_fmas_f64 v[16:17], 0.5, v[53:54], v[64:65]
	v_xor3_b32 v17, v33, s52, v69
	v_perm_b32 v18, v37, -3, v71
	v_xad_u32 v19, 0x1234, v48, v67
	v_lshl_add_u32 v19, v36, v53, s68
	v_add_lshl_u32 v18, s37, v53, v71
	v_fma_f16 v20.l, -|v36.l|, 0x4248, -|v65.l|
	v_add3_u32 v19, v36, 0x1234, v64
	v_lshl_or_b32 v18, s32, v49, v64
	v_and_or_b32 v16, s32, v53, v64
	v_or3_b32 v23, -3, v52, v66
	v_div_scale_f32 v19, s5, -v55, s69, v80
	v_div_scale_f64 v[17:18], vcc_lo, v[51:52], 0.5, v[81:82]
	v_mad_u64_u32 v[18:19], s5, s55, v64, v[85:86]
	v_mad_i64_i32 v[19:20], s5, v50, s67, v[81:82]
	v_add_co_u32 v19, s5, v52, v67
	v_sub_co_u32 v19, vcc_lo, -3, v70
	v_subrev_co_u32 v22, vcc_lo, v55, v66
	v_pack_b32_f16 v17, v38.l, v52.l
	v_ldexp_f32 v21, 0x40490fdb, v53
	v_bfm_b32 v16, 0x1234, v52
	v_bcnt_u32_b32 v18, s34, v49
	v_mbcnt_lo_u32_b32 v21, v34, -3
	v_mbcnt_hi_u32_b32 v18, v39, v50
	v_sub_nc_i32 v18, v32, v51
	v_add_nc_i32 v21, v37, v53
	v_add_f64 v[22:23], s[32:33], v[51:52]
	v_mul_f64 v[20:21], 0.5, v[53:54]
	v_min_f64 v[20:21], v[32:33], s[48:49]
	v_max_f64 v[20:21], s[32:33], v[52:53]
	v_ldexp_f64 v[22:23], v[39:40], v55
	v_mul_lo_u32 v19, 0x1234, v51
	v_mul_hi_u32 v19, s39, v48
	v_mul_hi_i32 v19, v35, s51
	v_trig_preop_f64 v[16:17], 0.5, v48
	v_lshlrev_b64 v[23:24], v34, v[53:54]
	v_lshrrev_b64 v[20:21], v33, v[54:55]
	v_ashrrev_i64 v[21:22], s34, v[51:52]
	v_readlane_b32 s20, v36, s55
	v_writelane_b32 v18, s36, s48
	v_fma_mix_f32 v19, 0.5, -|v55|, v68 op_sel_hi:[1,0,1]
	v_fma_mixlo_f16 v21, s37, v51, v71 op_sel_hi:[1,0,1]
	ds_add_u32 v19, v32 offset:260
	ds_sub_u32 v17, v32 offset:260
	ds_inc_u32 v23, v37 offset:260
	ds_dec_u32 v23, v38 offset:260
	ds_min_i32 v23, v34 offset:260
	ds_max_i32 v21, v37 offset:260
	ds_min_u32 v20, v33 offset:260
	ds_max_u32 v19, v34 offset:260
	ds_and_b32 v16, v37 offset:260
	ds_or_b32 v18, v39 offset:260
	ds_xor_b32 v16, v39 offset:260
	ds_store_b32 v22, v39 offset:260
	ds_store_2addr_b32 v18, v37, v50 offset0:1 offset1:9
	ds_store_2addr_stride64_b32 v20, v35, v54 offset0:1 offset1:9
	ds_cmpstore_b32 v20, v34, v52 offset:260
	ds_cmpstore_f32 v20, v34, v48 offset:260
	ds_min_f32 v22, v38 offset:260
	ds_max_f32 v18, v39 offset:260
	ds_add_f32 v21, v35 offset:260
	ds_store_b8 v17, v38 offset:260
	ds_store_b16 v23, v39 offset:260
	ds_add_rtn_u32 v19, v39, v55 offset:260
	ds_sub_rtn_u32 v18, v36, v50 offset:260
	ds_inc_rtn_u32 v16, v33, v51 offset:260
	ds_dec_rtn_u32 v21, v33, v54 offset:260
	ds_min_rtn_i32 v22, v39, v53 offset:260
	ds_max_rtn_i32 v22, v39, v50 offset:260
	ds_min_rtn_u32 v18, v35, v51 offset:260
	ds_max_rtn_u32 v23, v34, v49 offset:260
	ds_and_rtn_b32 v23, v34, v53 offset:260
	ds_or_rtn_b32 v22, v32, v54 offset:260
	ds_xor_rtn_b32 v20, v38, v53 offset:260
	ds_storexchg_rtn_b32 v17, v39, v50 offset:260
	ds_cmpstore_rtn_b32 v17, v37, v53, v71 offset:260
	ds_cmpstore_rtn_f32 v21, v37, v55, v69 offset:260
	ds_min_rtn_f32 v19, v34, v51 offset:260
	ds_max_rtn_f32 v19, v32, v53 offset:260
	ds_load_b32 v21, v38 offset:260
	ds_load_2addr_b32 v[21:22], v38 offset0:1 offset1:9
	ds_load_2addr_stride64_b32 v[20:21], v35 offset0:1 offset1:9
	ds_load_i8 v22, v34 offset:260
	ds_load_u8 v21, v35 offset:260
	ds_load_i16 v21, v38 offset:260
	ds_load_u16 v17, v38 offset:260
	ds_add_u64 v22, v[34:35] offset:260
	ds_sub_u64 v18, v[37:38] offset:260
	ds_inc_u64 v20, v[35:36] offset:260
	ds_dec_u64 v18, v[34:35] offset:260
	ds_min_i64 v18, v[38:39] offset:260
	ds_max_i64 v21, v[34:35] offset:260
	ds_min_u64 v19, v[35:36] offset:260
	ds_max_u64 v16, v[33:34] offset:260
	ds_and_b64 v18, v[35:36] offset:260
	ds_or_b64 v21, v[33:34] offset:260
	ds_xor_b64 v23, v[35:36] offset:260
	ds_store_b64 v16, v[36:37] offset:260
	ds_store_2addr_b64 v19, v[33:34], v[49:50] offset0:1 offset1:9
	ds_store_2addr_stride64_b64 v17, v[38:39], v[53:54] offset0:1 offset1:9
	ds_cmpstore_b64 v23, v[36:37], v[50:51] offset:260
	ds_cmpstore_f64 v22, v[38:39], v[54:55] offset:260
	ds_min_f64 v19, v[35:36] offset:260
	ds_max_f64 v16, v[35:36] offset:260
	ds_add_rtn_u64 v[23:24], v33, v[48:49] offset:260
	ds_sub_rtn_u64 v[16:17], v32, v[54:55] offset:260
	ds_inc_rtn_u64 v[18:19], v35, v[53:54] offset:260
	ds_dec_rtn_u64 v[16:17], v39, v[50:51] offset:260
	ds_min_rtn_i64 v[16:17], v37, v[49:50] offset:260
	ds_max_rtn_i64 v[17:18], v38, v[50:51] offset:260
	ds_min_rtn_u64 v[18:19], v36, v[48:49] offset:260
	ds_max_rtn_u64 v[17:18], v38, v[49:50] offset:260
	ds_and_rtn_b64 v[17:18], v34, v[54:55] offset:260
	ds_or_rtn_b64 v[22:23], v35, v[54:55] offset:260
	ds_xor_rtn_b64 v[23:24], v33, v[49:50] offset:260
	ds_storexchg_rtn_b64 v[21:22], v33, v[49:50] offset:260
	ds_cmpstore_rtn_b64 v[19:20], v33, v[49:50], v[64:65] offset:260
	ds_cmpstore_rtn_f64 v[19:20], v33, v[52:53], v[71:72] offset:260
	ds_min_rtn_f64 v[20:21], v38, v[48:49] offset:260
	ds_max_rtn_f64 v[23:24], v39, v[51:52] offset:260
	ds_load_b64 v[21:22], v39 offset:260
	ds_load_2addr_b64 v[18:21], v39 offset0:1 offset1:9
	ds_load_2addr_stride64_b64 v[18:21], v37 offset0:1 offset1:9
	ds_add_rtn_f32 v22, v38, v55 offset:260
	ds_permute_b32 v16, v33, v50 offset:260
	ds_bpermute_b32 v17, v37, v52 offset:260
	ds_store_b96 v20, v[34:36] offset:260
	ds_store_b128 v23, v[32:35] offset:260
	ds_load_b96 v[21:23], v37 offset:260
	ds_load_b128 v[19:22], v36 offset:260
	global_load_u8 v23, v36, s[48:49] offset:-12 glc
	global_load_i8 v16, v38, s[48:49] offset:-12 glc
	global_load_u16 v23, v[33:34], off offset:-12
	global_load_i16 v16, v[35:36], off offset:-12
	global_load_b32 v16, v[33:34], off offset:-12
	global_load_b64 v[19:20], v34, s[48:49] offset:-12 glc
	global_load_b96 v[19:21], v33, s[48:49] offset:-12 glc
	global_load_b128 v[22:25], v[36:37], off offset:-12
	global_store_b8 v19, v33, s[48:49] offset:-12 glc
	global_store_b16 v16, v38, s[48:49] offset:-12 glc
	global_store_b32 v23, v38, s[48:49] offset:-12 glc
	global_store_b64 v[18:19], v[35:36], off offset:-12
	global_store_b96 v22, v[38:40], s[48:49] offset:-12 glc
	global_store_b128 v18, v[34:37], s[48:49] offset:-12 glc
	global_atomic_swap_b32 v16, v37, v49, s[64:65] offset:-12 glc
	global_atomic_cmpswap_b32 v19, v35, v[52:53], s[64:65] offset:-12 glc
	global_atomic_add_u32 v22, v[33:34], v55, off offset:-12 glc
	global_atomic_sub_u32 v16, v[39:40], v52, off offset:-12 glc
	global_atomic_min_i32 v20, v[35:36], v50, off offset:-12 glc
	global_atomic_min_u32 v16, v38, v55, s[64:65] offset:-12 glc
	global_atomic_max_i32 v19, v39, v49, s[64:65] offset:-12 glc
	global_atomic_max_u32 v22, v[35:36], v53, off offset:-12 glc
	global_atomic_and_b32 v17, v34, v55, s[64:65] offset:-12 glc
	global_atomic_or_b32 v22, v[38:39], v54, off offset:-12 glc
	global_atomic_xor_b32 v22, v34, v54, s[64:65] offset:-12 glc
	global_atomic_inc_u32 v22, v33, v51, s[64:65] offset:-12 glc
	global_atomic_dec_u32 v22, v36, v49, s[64:65] offset:-12 glc
	global_atomic_swap_b64 v[20:21], v[32:33], v[49:50], off offset:-12 glc
	global_atomic_cmpswap_b64 v[17:18], v36, v[50:53], s[64:65] offset:-12 glc
	global_atomic_add_u64 v[22:23], v32, v[55:56], s[64:65] offset:-12 glc
	global_atomic_sub_u64 v[22:23], v39, v[51:52], s[64:65] offset:-12 glc
	global_atomic_min_i64 v[16:17], v38, v[49:50], s[64:65] offset:-12 glc
	global_atomic_min_u64 v[23:24], v33, v[52:53], s[64:65] offset:-12 glc
	global_atomic_max_i64 v[16:17], v33, v[49:50], s[64:65] offset:-12 glc
	global_atomic_max_u64 v[21:22], v[36:37], v[49:50], off offset:-12 glc
	global_atomic_and_b64 v[21:22], v[34:35], v[53:54], off offset:-12 glc
	global_atomic_or_b64 v[19:20], v35, v[51:52], s[64:65] offset:-12 glc
	global_atomic_xor_b64 v[21:22], v[36:37], v[48:49], off offset:-12 glc
	global_atomic_inc_u64 v[19:20], v34, v[51:52], s[64:65] offset:-12 glc
	global_atomic_dec_u64 v[22:23], v35, v[50:51], s[64:65] offset:-12 glc
	global_atomic_cmpswap_f32 v17, v[37:38], v[54:55], off offset:-12 glc
	global_atomic_min_f32 v16, v39, v51, s[64:65] offset:-12 glc
	global_atomic_max_f32 v20, v35, v52, s[64:65] offset:-12 glc
	global_atomic_add_f32 v23, v[37:38], v49, off offset:-12 glc
	flat_load_u8 v17, v[39:40] offset:12
	flat_load_i8 v16, v[34:35] offset:12
	flat_load_u16 v19, v[32:33] offset:12
	flat_load_i16 v20, v[36:37] offset:12 glc
	flat_load_b32 v20, v[32:33] offset:12 glc
	flat_load_b64 v[23:24], v[32:33] offset:12 glc
	flat_load_b96 v[20:22], v[33:34] offset:12 glc
	flat_load_b128 v[19:22], v[32:33] offset:12
	flat_store_b8 v[16:17], v39 offset:12
	flat_store_b16 v[19:20], v39 offset:12 glc
	flat_store_b32 v[16:17], v35 offset:12
	flat_store_b64 v[18:19], v[37:38] offset:12 glc
	flat_store_b96 v[20:21], v[35:37] offset:12 glc
	flat_store_b128 v[21:22], v[36:39] offset:12
	flat_atomic_swap_b32 v22, v[39:40], v52 offset:12 glc
	flat_atomic_cmpswap_b32 v22, v[34:35], v[51:52] offset:12 glc
	flat_atomic_add_u32 v21, v[34:35], v51 offset:12 glc
	flat_atomic_sub_u32 v22, v[39:40], v49 offset:12 glc
	flat_atomic_min_i32 v22, v[38:39], v52 offset:12 glc
	flat_atomic_min_u32 v20, v[38:39], v52 offset:12 glc
	flat_atomic_max_i32 v20, v[35:36], v50 offset:12 glc
	flat_atomic_max_u32 v18, v[32:33], v54 offset:12 glc
	flat_atomic_and_b32 v17, v[32:33], v54 offset:12 glc
	flat_atomic_or_b32 v19, v[39:40], v49 offset:12 glc
	flat_atomic_xor_b32 v19, v[33:34], v50 offset:12 glc
	flat_atomic_inc_u32 v21, v[38:39], v51 offset:12 glc
	flat_atomic_dec_u32 v22, v[37:38], v54 offset:12 glc
	flat_atomic_swap_b64 v[22:23], v[33:34], v[50:51] offset:12 glc
	flat_atomic_cmpswap_b64 v[21:22], v[33:34], v[48:51] offset:12 glc
	flat_atomic_add_u64 v[16:17], v[39:40], v[49:50] offset:12 glc
	flat_atomic_sub_u64 v[19:20], v[39:40], v[53:54] offset:12 glc
	flat_atomic_min_i64 v[16:17], v[36:37], v[53:54] offset:12 glc
	flat_atomic_min_u64 v[20:21], v[39:40], v[51:52] offset:12 glc
	flat_atomic_max_i64 v[20:21], v[33:34], v[52:53] offset:12 glc
	flat_atomic_max_u64 v[21:22], v[34:35], v[51:52] offset:12 glc
	flat_atomic_and_b64 v[23:24], v[37:38], v[54:55] offset:12 glc
	flat_atomic_or_b64 v[23:24], v[39:40], v[49:50] offset:12 glc
	flat_atomic_xor_b64 v[16:17], v[32:33], v[48:49] offset:12 glc
	flat_atomic_inc_u64 v[18:19], v[39:40], v[53:54] offset:12 glc
	flat_atomic_dec_u64 v[19:20], v[35:36], v[53:54] offset:12 glc
	flat_atomic_cmpswap_f32 v16, v[32:33], v[55:56] offset:12 glc
	flat_atomic_min_f32 v18, v[35:36], v49 offset:12 glc
	flat_atomic_max_f32 v16, v[39:40], v50 offset:12 glc
	flat_atomic_add_f32 v20, v[39:40], v51 offset:12 glc
	scratch_load_u8 v22, v38, off offset:-12
	scratch_load_i8 v23, v37, s48 offset:-12 glc
	scratch_load_u16 v22, v34, off offset:-12
	scratch_load_i16 v18, v36, s54 offset:-12 glc
	scratch_load_b32 v21, v39, s54 offset:-12 glc
	scratch_load_b64 v[21:22], v35, s52 offset:-12 glc
	scratch_load_b96 v[20:22], v38, off offset:-12
	scratch_load_b128 v[20:23], v39, off offset:-12
	scratch_store_b8 v17, v35, off offset:-12
	scratch_store_b16 v18, v33, s49 offset:-12 glc
	scratch_store_b32 v23, v32, off offset:-12
	scratch_store_b64 v23, v[35:36], s53 offset:-12 glc
	scratch_store_b96 v21, v[38:40], s54 offset:-12 glc
	scratch_store_b128 v23, v[37:40], s54 offset:-12 glc
	buffer_gl0_inv
	buffer_gl1_inv
	v_dual_fmac_f32 v0, v1, v2 :: v_dual_mul_f32 v255, v4, v5
	v_dual_add_f32 v1, s1, v2 :: v_dual_sub_f32 v2, 0x40490fdb, v5
	v_dual_subrev_f32 v1, 0.5, v2 :: v_dual_add_nc_u32 v2, -3, v5
	v_dual_mov_b32 v1, 1 :: v_dual_lshlrev_b32 v2, 3, v5
	v_dual_cndmask_b32 v1, v3, v4 :: v_dual_and_b32 v2, 0xff, v5
	v_dual_max_f32 v1, v3, v4 :: v_dual_min_f32 v2, v6, v5
