from rayscope_ui.tab import Tab


class T(Tab):
    def refresh(self):
        pass

    def restore(self, s):
        pass

    def stamp(self, s):
        return s

    def views(self):
        return {}


create = T
