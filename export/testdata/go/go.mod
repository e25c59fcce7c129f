module encode

go 1.24
