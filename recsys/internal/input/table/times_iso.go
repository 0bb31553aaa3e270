package table

import "time"

// isoClock reads the commonest times, such as 2024-01-31, 2024-01-31 18:30:00 and 2024-01-31T18:30:00.5+01:00,
// ten times as fast as time.Parse. It leaves all else, and every error, to that.
type isoClock struct {
	date     [len(time.DateOnly)]byte // the last one read
	midnight int64
}

func (c *isoClock) parse(cell string) (seconds int64, ok bool) {
	const dateEnd, clockEnd = len(time.DateOnly), len(time.DateTime)
	if len(cell) < dateEnd || cell[4] != '-' || cell[:dateEnd] != string(c.date[:]) && !c.setDate(cell[:dateEnd]) {
		return 0, false
	}
	if len(cell) == dateEnd {
		return c.midnight, true
	}
	if len(cell) < clockEnd || cell[dateEnd] != ' ' && cell[dateEnd] != 'T' || cell[13] != ':' || cell[16] != ':' {
		return 0, false
	}
	hour, minute, second := twoDigits(cell, 11), twoDigits(cell, 14), twoDigits(cell, 17)
	seconds = c.midnight + int64(hour*3600+minute*60+second)
	ok = hour < 24 && minute < 60 && second < 60
	if len(cell) == clockEnd {
		return seconds, ok
	}
	offset, known := zoneOffset(cell[clockEnd:])
	return seconds - offset, ok && known
}

func (c *isoClock) setDate(date string) bool {
	century, year, month, day := twoDigits(date, 0), twoDigits(date, 2), twoDigits(date, 5), twoDigits(date, 8)
	midnight := time.Date(100*century+year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	const inEveryMonth = 28
	if date[7] != '-' || max(century, year) > 99 || month < 1 || month > 12 || day < 1 || day > inEveryMonth && midnight.Day() != day {
		return false
	}
	copy(c.date[:], date)
	c.midnight = midnight.Unix()
	return true
}

// zoneOffset reads what follows the seconds: perhaps a fraction, which is dropped, and perhaps a zone.
func zoneOffset(rest string) (seconds int64, ok bool) {
	if rest[0] == '.' {
		end := afterDigits(rest, 1)
		if end < 0 {
			return 0, false
		}
		rest = rest[end:]
	}
	if rest == "" || rest == "Z" {
		return 0, true
	}
	if len(rest) != len("+01:00") || rest[3] != ':' {
		return 0, false
	}
	hours, minutes := twoDigits(rest, 1), twoDigits(rest, 4)
	seconds = int64(hours*3600 + minutes*60)
	if rest[0] == '-' {
		seconds = -seconds
	}
	return seconds, (rest[0] == '+' || rest[0] == '-') && hours < 24 && minutes < 60
}

// twoDigits is 100 if they are not digits.
func twoDigits(s string, at int) int {
	tens, units := s[at]-'0', s[at+1]-'0'
	if tens > 9 || units > 9 {
		return 100
	}
	return int(10*tens + units)
}
