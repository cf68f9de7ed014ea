package audit

// cache remembers answers that many tenants share, which keeps an audit linear. The zero value is ready to use.
type cache[K comparable, V any] map[K]V

func (c *cache[K, V]) get(key K, compute func() V) V {
	if *c == nil {
		*c = cache[K, V]{}
	}
	value, known := (*c)[key]
	if !known {
		value = compute()
		(*c)[key] = value
	}
	return value
}
