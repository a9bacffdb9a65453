"""What the standard library's functions do to their arguments, by their names.

Code bases give these names to their own containers and algorithms, so they also serve where a
declaration is not found or does not tell.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


READING_METHODS = _words(
    """size length empty capacity max_size count contains c_str substr compare starts_with ends_with
    rfind find_first_of find_last_of find_first_not_of find_last_not_of cbegin cend crbegin crend
    has_value value_or index get lock expired use_count load test any all none to_ulong to_ullong
    to_string str good bad fail eof is_open valid wait wait_for joinable get_id bucket_count string
    message what copy subspan first last"""
)
CHANGING_METHODS = _words(
    """push_back push_front push pop_back pop_front pop emplace emplace_back emplace_front
    emplace_hint try_emplace insert insert_or_assign erase clear resize reserve shrink_to_fit assign
    append replace swap reset release fill splice merge remove remove_if sort reverse unique extract
    rehash set flip store exchange fetch_add fetch_sub fetch_and fetch_or fetch_xor
    compare_exchange_weak compare_exchange_strong remove_prefix remove_suffix write put read flush
    open close unlock try_lock notify_one notify_all join detach"""
)
ELEMENT_METHODS = _words("at front back top value")  # each gives a part of the object
ITERATOR_METHODS = _words("begin end rbegin rend data find lower_bound upper_bound equal_range")
# The classes whose `[]`, `*` and `->` lead out of the object.
POINTING_CLASSES = _words(
    """std::unique_ptr std::shared_ptr std::span std::string_view std::__iterator
    std::reverse_iterator std::initializer_list"""
)

# The positions of the arguments that each changes, or whose elements it does.
_ALL, _FIRST, _RANGE = range(99), range(1), range(2)
CHANGING_FUNCTIONS = {
    **dict.fromkeys(_words("swap tie"), _ALL),
    **dict.fromkeys(_words("exchange advance erase erase_if append_range"), _FIRST),
    **dict.fromkeys(_words("getline"), _RANGE),
    **dict.fromkeys(
        _words(
            """sort stable_sort partial_sort nth_element reverse rotate shuffle fill fill_n iota
            generate remove remove_if replace replace_if unique partition stable_partition
            make_heap push_heap pop_heap sort_heap next_permutation"""
        ),
        _FIRST,
    ),
}
ASSIGNING_FUNCTIONS = _words("swap tie exchange advance getline")  # whatever the argument's type
READING_C_FUNCTIONS = _words(
    """strlen strnlen strcmp strncmp strcasecmp strncasecmp memcmp strchr strrchr strstr memchr
    strdup strspn strcspn strtol strtoul strtod atoi atol atof printf puts fputs fwrite fopen
    getenv"""
)
LENDING_FUNCTIONS = _words("ref addressof back_inserter front_inserter inserter")
MAKING_FUNCTIONS = _words("make_unique make_shared make_optional allocate_shared")
EMPLACING_METHODS = _words("emplace_back emplace_front emplace")

# The parameters of each one's callback that get an element.
ALGORITHMS = {
    **dict.fromkeys(
        _words(
            """sort stable_sort partial_sort nth_element is_sorted min_element max_element unique
            minmax_element adjacent_find for_each all_of any_of none_of count_if find_if find_if_not
            copy_if remove_if erase_if replace_if partition stable_partition partition_point
            make_heap push_heap pop_heap sort_heap map_range make_filter_range"""
        ),
        (0, 1),
    ),
    **dict.fromkeys(_words("transform lower_bound"), (0,)),
    **dict.fromkeys(_words("accumulate upper_bound"), (1,)),
}
