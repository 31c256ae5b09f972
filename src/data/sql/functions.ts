// The functions that a caller's SQL may call. Each computes its result from its arguments, the clock or a random
// number generator. A function that a later DuckDB adds is refused until it is listed here, or belongs to a family.

const splitNames = (names: string) => names.trim().split(/\s+/);

export const TABLE_FUNCTIONS = splitNames("range generate_series unnest json_each json_tree");

/** Their results differ between runs. */
export const VOLATILE_FUNCTIONS = new Set(
  splitNames(`
    age ago current_date current_localtime current_localtimestamp current_time current_timestamp gen_random_uuid
    get_current_time get_current_timestamp localtime localtimestamp now random reservoir_quantile today
    transaction_timestamp uuid uuidv4 uuidv7`),
);

/** Aggregate and window functions whose results have no meaningful sum. */
export const NON_ADDITIVE_FUNCTIONS = new Set(
  splitNames(`
    approx_count_distinct approx_quantile avg corr covar_pop covar_samp cume_dist dense_rank entropy favg geomean
    geometric_mean kurtosis kurtosis_pop mad max mean median min mode ntile percent_rank percentile_cont
    percentile_disc product quantile quantile_cont quantile_disc rank rank_dense regr_avgx regr_avgy regr_intercept
    regr_r2 regr_slope row_number sem skewness stddev stddev_pop stddev_samp var_pop var_samp variance wavg
    weighted_avg`),
);

const AGGREGATES = `
  any_value approx_top_k arbitrary argmax argmin bitstring_agg bool_and bool_or count count_if count_star countif fill
  first first_value fsum group_concat histogram histogram_exact kahan_sum lag last last_value lead list listagg max_by
  min_by nth_value string_agg sum sumkahan`;
const NUMBERS = `
  abs acos acosh add asin asinh atan atan2 atanh binom cbrt ceil ceiling cos cosh cot decimal_division degrees divide
  equi_width_bins even exp factorial fdiv floor fmod gamma gcd greatest greatest_common_divisor isfinite isinf isnan
  lcm least least_common_multiple lgamma ln log log10 log2 mod multiply nextafter pi pow power radians round
  round_even roundbankers sign signbit sin sinh sqrt subtract tan tanh trunc xor`;
const TEXT = `
  ascii bar base64 bin char_length character_length chr concat concat_ws contains damerau_levenshtein decode editdist3
  encode ends_with format format_bytes formatreadabledecimalsize formatreadablesize from_base64 from_binary from_hex
  hamming hash hex ilike_escape instr jaccard jaro_similarity jaro_winkler_similarity lcase left left_grapheme len
  length length_grapheme levenshtein like_escape lower lpad ltrim md5 md5_number mismatches nfc_normalize
  not_ilike_escape not_like_escape octet_length ord overlay parse_dirname parse_dirpath parse_filename
  parse_formatted_bytes parse_path position prefix printf repeat replace reverse right right_grapheme rpad rtrim sha1
  sha256 split split_part starts_with str_split str_split_regex string_split string_split_regex string_to_array
  strip_accents strlen strpos substr substring substring_grapheme suffix translate trim ucase unbin unhex unicode upper
  url_decode url_encode to_base to_base64 to_binary to_hex`;
const DATES = `
  century date date_add date_diff date_part date_sub date_trunc datediff datepart datesub datetrunc day dayname
  dayofmonth dayofweek dayofyear days_in_month decade epoch epoch_ms epoch_ns epoch_us era hour isodow isoyear julian
  last_day make_date make_time make_timestamp make_timestamp_ms make_timestamp_ns make_timestamptz microsecond
  millennium millisecond minute month monthname nanosecond normalized_interval quarter second strftime strptime
  time_bucket timezone timezone_hour timezone_minute try_strptime uuid_extract_timestamp week weekday weekofyear year
  yearweek to_centuries to_days to_decades to_hours to_microseconds to_millennia to_milliseconds to_minutes to_months
  to_quarters to_seconds to_timestamp to_weeks to_years`;
const NESTED_VALUES = `
  aggregate apply cardinality element_at filter flatten from_json from_json_strict generate_series generate_subscripts
  grade_up json json_array json_array_length json_contains json_deep_merge json_exists json_extract json_extract_path
  json_extract_path_text json_extract_string json_group_array json_group_object json_group_structure json_insert
  json_keys json_merge_patch json_object json_pretty json_quote json_remove json_replace json_set json_strip_nulls
  json_structure json_transform json_transform_strict json_type json_valid json_value map range reduce row row_to_json
  to_json unlist unnest`;
const OTHERS = "cast_to_type coalesce error get_bit if ifnull nullif set_bit switch typeof";

export const FUNCTION_NAMES = new Set([
  ...VOLATILE_FUNCTIONS,
  ...NON_ADDITIVE_FUNCTIONS,
  ...[AGGREGATES, NUMBERS, TEXT, DATES, NESTED_VALUES, OTHERS].flatMap(splitNames),
]);

const FUNCTION_FAMILY = /^(arg|array|bit|enum|list|map|regexp|regr|struct|union)_\w+$/;
const OPERATOR = /^[-+*/%^&|~!@<>=]+(__postfix)?$/;

/** `name` is in lower case. */
export const isAllowedFunction = (name: string) =>
  FUNCTION_NAMES.has(name) || FUNCTION_FAMILY.test(name) || OPERATOR.test(name);
