package write

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"
)

// exactInExcel bounds the whole numbers that survive Excel's 15 digits.
const exactInExcel = 1e15

func workbook(t Table, to io.Writer) error {
	if t.Rows >= excelize.TotalRows || len(t.Columns) > excelize.MaxColumns {
		return fmt.Errorf("a sheet holds %d rows of %d columns, and the table has %d of %d: write .csv or .parquet",
			excelize.TotalRows-1, excelize.MaxColumns, t.Rows, len(t.Columns))
	}
	book := excelize.NewFile()
	defer book.Close()
	sheet, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	cells := make([]any, len(t.Columns))
	for c, column := range t.Columns {
		cells[c] = column.Name
	}
	if err := sheet.SetRow("A1", cells); err != nil {
		return err
	}
	for row := range t.Rows {
		for c, column := range t.Columns {
			if cells[c], err = excelCell(column, row); err != nil {
				return err
			}
		}
		if err := sheet.SetRow("A"+strconv.Itoa(row+2), cells); err != nil {
			return err
		}
	}
	if err := sheet.Flush(); err != nil {
		return err
	}
	return book.Write(to)
}

// excelCell never changes a value in silence. Text is stored as text, so it is never run.
func excelCell(column Column, row int) (any, error) {
	value := column.Any(row)
	switch v := value.(type) {
	case string:
		if len(v) > excelize.TotalCellChars && len(utf16.Encode([]rune(v))) > excelize.TotalCellChars {
			return nil, column.cellError(row, "a cell of a sheet holds %d characters at most", excelize.TotalCellChars)
		}
	case float64:
		if math.IsInf(v, 0) {
			return nil, column.cellError(row, "a sheet has no %v", v)
		}
	case int64:
		if math.Abs(float64(v)) >= exactInExcel {
			return strconv.FormatInt(v, 10), nil
		}
	}
	return value, nil
}
