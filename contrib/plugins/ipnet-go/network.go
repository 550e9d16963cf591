package main

import (
	"net/netip"
	"strconv"
)

// longestQuote is the most bytes of an argument that a message shows.
const longestQuote = 60

// A fault says what is wrong with a row's arguments, and how to mend it.
type fault struct{ message, hint string }

// networkOf keeps the first bits of an address: ipv4Bits or ipv6Bits of them, by its family.
func networkOf(text string, ipv4Bits, ipv6Bits int) (netip.Prefix, *fault) {
	if ipv4Bits < 0 || ipv4Bits > 32 || ipv6Bits < 0 || ipv6Bits > 128 {
		return netip.Prefix{}, &fault{
			"cannot keep " + strconv.Itoa(ipv4Bits) + " and " + strconv.Itoa(ipv6Bits) + " bits",
			"The second argument is from 0 to 32, and the third from 0 to 128.",
		}
	}
	address, err := netip.ParseAddr(text)
	if err != nil {
		return netip.Prefix{}, &fault{
			quote(text) + " is not an IP address",
			"An address is like 192.0.2.7 or 2001:db8::7, with no port and no brackets.",
		}
	}
	// A dual-stack server logs an IPv4 client as ::ffff:192.0.2.7.
	address = address.Unmap()
	bits := ipv6Bits
	if address.Is4() {
		bits = ipv4Bits
	}
	return netip.PrefixFrom(address.WithZone(""), bits).Masked(), nil
}

func quote(text string) string {
	if len(text) > longestQuote {
		return strconv.Quote(text[:longestQuote]) + "..."
	}
	return strconv.Quote(text)
}
