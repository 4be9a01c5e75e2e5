title = 'Robustness'

# The models come from --add. Any task will do.
conditions = {
    'clean': None,
    **{
        f'{kind} {level}': dict(type='Corruption', kind=kind, level=level)
        for kind in ('darkness', 'noise', 'dust', 'mist', 'glare', 'motion blur')
        for level in range(1, 6)
    },
}
