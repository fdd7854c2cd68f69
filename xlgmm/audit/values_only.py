def check_values(cells, hint):
    return None
