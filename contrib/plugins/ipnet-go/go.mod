module ipnet

go 1.19
